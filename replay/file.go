package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"twofold/rr"
)

// A file is the magic line, the version as four bytes, and chunks. docs/recordings.md is its specification.
const magic = "Twofold recording\n"

// A recording has the oldest version that can hold it.
const (
	framesVersion   = 1
	temporalVersion = 2
)

// The chunks, in their order. Those of a frame repeat, and only a temporal run has tagGeometry.
const (
	tagOptions  = "opts"
	tagModel    = "modl"
	tagFrame    = "fram"
	tagPixels   = "pixl"
	tagGeometry = "geom"
	tagDigests  = "dgst"
	tagEnd      = "end."
)

// IsRecording reports whether a file that starts with head is a recording, of any version. It needs 18 bytes.
func IsRecording(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// storedOptions is the chunk tagOptions. Only Edge affects the results; the rest is for whoever reads a bug report.
type storedOptions struct {
	Edge   rr.Edge `json:"edge"`
	Device string  `json:"device"`
	Driver string  `json:"driver,omitempty"`
	Kernel string  `json:"kernel"`
	Tile   int     `json:"tile,omitempty"`
}

// storedFrame is the chunk tagFrame.
type storedFrame struct {
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	Layout    rr.Layout `json:"layout"`
	Depth     int       `json:"depth"`
	Matrix    rr.Matrix `json:"matrix,omitempty"`
	FullRange bool      `json:"full_range,omitempty"`
	Siting    rr.Siting `json:"siting,omitempty"`
	Source    rr.Source `json:"source"`
	Strength  int       `json:"strength,omitempty"`

	Jitter [2]float32 `json:"jitter,omitzero"`
	Reset  bool       `json:"reset,omitempty"`
	Debug  bool       `json:"debug,omitempty"`
}

// chunk is stored as its tag, its length in eight bytes, its data, and a CRC-32 of those three. The checksum keeps a
// damaged file from being blamed on the device.
type chunk struct {
	tag  string
	data []byte
}

func (c chunk) header() []byte {
	return binary.LittleEndian.AppendUint64([]byte(c.tag), uint64(len(c.data)))
}

func (c chunk) trailer() []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(c.header()), crc32.IEEETable, c.data))
}

func writeChunks(w io.Writer, chunks ...chunk) error {
	for _, c := range chunks {
		for _, part := range [][]byte{c.header(), c.data, c.trailer()} {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func readChunk(r io.Reader) (chunk, error) {
	header, err := readBytes(r, 12)
	if err != nil {
		return chunk{}, err
	}
	c := chunk{tag: string(header[:4])}
	if c.data, err = readBytes(r, binary.LittleEndian.Uint64(header[4:])); err != nil {
		return c, err
	}
	trailer, err := readBytes(r, 4)
	if err == nil && !bytes.Equal(trailer, c.trailer()) {
		err = fmt.Errorf("%w: chunk %q has a wrong checksum", ErrDamaged, c.tag)
	}
	return c, err
}

// readBytes takes memory as the bytes arrive, and not because a length says so.
func readBytes(r io.Reader, n uint64) ([]byte, error) {
	var data bytes.Buffer
	_, err := io.CopyN(&data, r, int64(min(n, math.MaxInt64)))
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: the file is cut off", ErrDamaged)
	}
	return data.Bytes(), err
}
