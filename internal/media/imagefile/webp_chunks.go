package imagefile

import (
	"encoding/binary"
	"image"
	"slices"
)

// The flags of a WebP's VP8X chunk.
const (
	webpAnimated   = 1 << 1
	webpHasXMP     = 1 << 2
	webpHasEXIF    = 1 << 3
	webpHasAlpha   = 1 << 4
	webpHasProfile = 1 << 5
)

// The flags of a frame. They end its header, in which every number has three bytes:
//
//	x / 2 | y / 2 | width - 1 | height - 1 | milliseconds | flags: 1
const (
	webpErase   = 1 << 0
	webpReplace = 1 << 1

	webpFrameHeader = 16
)

// riffChunk is stored as
//
//	name: 4 | length of the data, little-endian: 4 | data, padded to even
type riffChunk struct {
	name string
	data []byte
}

func splitRIFF(data []byte) ([]riffChunk, error) {
	var chunks []riffChunk
	for len(data) >= 8 {
		body, ok := part(data, 8, binary.LittleEndian.Uint32(data[4:]))
		if !ok {
			return nil, errCutOff
		}
		chunks = append(chunks, riffChunk{string(data[:4]), body})
		data = data[min(len(data), 8+len(body)+len(body)%2):]
	}
	return chunks, nil
}

// piecesOf returns chunks as they stand in a file, without copying their data.
func piecesOf(chunks ...riffChunk) (pieces [][]byte) {
	for _, c := range chunks {
		header := binary.LittleEndian.AppendUint32([]byte(c.name), uint32(len(c.data)))
		pieces = append(pieces, header, c.data, make([]byte, len(c.data)%2))
	}
	return pieces
}

// splitWebP returns a file's chunks. The file is itself a chunk, whose data starts with "WEBP".
func splitWebP(file []byte) ([]riffChunk, error) {
	c := cursor{data: file}
	header := c.bytes(12)
	if c.short {
		return nil, errCutOff
	}
	body, ok := part(c.data, 0, binary.LittleEndian.Uint32(header[4:])-4)
	if !ok {
		return nil, errCutOff
	}
	return splitRIFF(body)
}

// webpFile is the reverse of splitWebP. It returns the file in pieces, and its length.
func webpFile(chunks ...riffChunk) (pieces [][]byte, length int) {
	pieces = slices.Insert(piecesOf(chunks...), 0, []byte("WEBP"))
	for _, piece := range pieces {
		length += len(piece)
	}
	return slices.Insert(pieces, 0, binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(length))), length + 8
}

func webpHeader(flags byte, size image.Point) riffChunk {
	return riffChunk{"VP8X", append24([]byte{flags, 0, 0, 0}, size.X-1, size.Y-1)}
}

func read24(data []byte) int { return int(data[0]) | int(data[1])<<8 | int(data[2])<<16 }

func append24(data []byte, values ...int) []byte {
	for _, v := range values {
		data = append(data, byte(v), byte(v>>8), byte(v>>16))
	}
	return data
}
