package imagefile

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"twofold/internal/media/metadata"
)

// parsePNGText reads a chunk of one of these kinds. room is what is left for unpacking.
//
//	tEXt  key | 0 | text
//	zTXt  key | 0 | method | packed text
//	iTXt  key | 0 | whether it is packed | method | language | 0 | translated key | 0 | text in UTF-8
func parsePNGText(chunk pngChunk, room *int) (text metadata.Text, ok bool) {
	key, value, ok := bytes.Cut(chunk.data, []byte{0})
	text = metadata.Text{Key: string(key), UTF8: chunk.name == "iTXt"}
	packed := false
	switch {
	case chunk.name == "tEXt":
	case len(value) < 2:
		return text, false
	case chunk.name == "iTXt":
		packed = value[0] != 0
		_, value, _ = bytes.Cut(value[2:], []byte{0})
		_, value, ok = bytes.Cut(value, []byte{0})
	default:
		packed, value = true, value[1:]
	}
	if packed {
		unpacker, err := zlib.NewReader(bytes.NewReader(value))
		if err != nil {
			return text, false
		}
		value, ok = readMetadata(unpacker, room)
	}
	if ok {
		text.Value = string(value)
	}
	return text, ok
}

func (p *page) readPNGText(chunk pngChunk, room *int) {
	text, ok := parsePNGText(chunk, room)
	kind, isRaw := strings.CutPrefix(text.Key, pngRawProfileKey)
	switch {
	case !ok:
		p.warn("one of its texts is damaged or too large, and is left out")
	case text.Key == pngXMPKey:
		p.metadata.XMP = []byte(text.Value)
	case isRaw:
		p.readRawProfile(strings.ToLower(kind), text.Value)
	default:
		p.addText(text)
	}
}

// addText leaves out the comment of an earlier run of ours.
func (p *page) addText(text metadata.Text) {
	if text.Value != "" && !strings.HasPrefix(text.Value, CommentStart) {
		p.metadata.Texts = append(p.metadata.Texts, text)
	}
}

// readRawProfile takes a block that is stored as lines: its name, its length, and its bytes in hexadecimal.
func (p *page) readRawProfile(kind, text string) {
	lines := strings.SplitN(strings.TrimPrefix(text, "\n"), "\n", 3)
	block, _ := hex.DecodeString(strings.Join(strings.Fields(lines[len(lines)-1]), "")) // as far as it is sound
	switch {
	case kind == "exif" || kind == "app1" && bytes.HasPrefix(block, []byte(metadata.EXIFPrefix)):
		p.readEXIF(block)
	case kind == "xmp" || kind == "app1":
		p.metadata.XMP = bytes.TrimPrefix(block, []byte(jpegXMPPrefix))
	case (kind == "iptc" || kind == "8bim") && p.metadata.IPTC == nil:
		p.metadata.IPTC = metadata.UnwrapIPTC(block)
	}
}

func textChunk(text metadata.Text) pngChunk {
	if text.UTF8 {
		return pngChunk{"iTXt", []byte(text.Key + "\x00\x00\x00\x00\x00" + text.Value)} // not packed, in no language
	}
	return pngChunk{"tEXt", []byte(text.Key + "\x00" + text.Value)}
}

// packedChunk returns a chunk that is laid out like zTXt.
func packedChunk(name, key string, value []byte) pngChunk {
	body := bytes.NewBufferString(key + "\x00\x00")
	packer := zlib.NewWriter(body)
	_, _ = packer.Write(value) // into memory
	_ = packer.Close()
	return pngChunk{name, body.Bytes()}
}

func rawProfileChunk(kind string, block []byte) pngChunk {
	const bytesToTheLine = 36
	text := fmt.Appendf(nil, "\n%s\n%8d\n", kind, len(block))
	for line := range slices.Chunk(block, bytesToTheLine) {
		text = append(hex.AppendEncode(text, line), '\n')
	}
	return packedChunk("zTXt", pngRawProfileKey+kind, text)
}
