package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
)

// stamper adds a short text to the end of a finished file of a size, as padding. Players pass over that, remuxers do
// not copy it, and no checksum covers it.
type stamper func(file *os.File, size int64, text string) error

func stampFile(path, text string, stamp stamper) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if info.Size() == 0 {
		return errors.New("ffmpeg wrote nothing to the output")
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(stamp(file, info.Size(), text), file.Close())
}

func writeAt(file *os.File, offset int64, parts ...[]byte) error {
	_, err := file.WriteAt(slices.Concat(parts...), offset)
	return err
}

// stampMP4 adds a box:  | whole length, 4 bytes | "free" | text |
func stampMP4(file *os.File, size int64, text string) error {
	return writeAt(file, size, binary.BigEndian.AppendUint32(nil, uint32(8+len(text))), []byte("free"+text))
}

// stampAVI adds a chunk:  | "JUNK" | length of the text, 4 bytes, the low one first | text, of an even length |
func stampAVI(file *os.File, size int64, text string) error {
	padded := append([]byte(text), make([]byte, len(text)%2)...)
	return writeAt(file, size, []byte("JUNK"), binary.LittleEndian.AppendUint32(nil, uint32(len(padded))), padded)
}

// stampTS adds a null packet:  | 0x47 | stream 0x1fff | 0x10, for data only | text | 0xff up to 188 bytes |
func stampTS(file *os.File, size int64, text string) error {
	packet := bytes.Repeat([]byte{0xff}, 188)
	copy(packet, "\x47\x1f\xff\x10"+text)
	return writeAt(file, size, packet)
}

// stampMatroska adds a Void element, and makes the Segment, which holds all but the first header, that much longer.
//
//	Void     | 0xec | 0x80 + length of the text | text |
//	Segment  | 0x18538067 | 0x01 | length of its content, 7 bytes | content |
func stampMatroska(file *os.File, size int64, text string) error {
	const segmentID, sevenBytesFollow = "\x18\x53\x80\x67", 1 << 56
	void := append([]byte{0xec, 0x80 + byte(len(text))}, text...)
	head := make([]byte, 128)
	if _, err := file.ReadAt(head, 0); err != nil {
		return err
	}
	lengthAt := int64(bytes.Index(head[:len(head)-8], []byte(segmentID)) + len(segmentID))
	// A live stream states no length, and then needs no new one.
	if length := binary.BigEndian.Uint64(head[lengthAt:]); length == sevenBytesFollow+uint64(size-lengthAt-8) {
		if err := writeAt(file, lengthAt, binary.BigEndian.AppendUint64(nil, length+uint64(len(void)))); err != nil {
			return err
		}
	}
	return writeAt(file, size, void)
}
