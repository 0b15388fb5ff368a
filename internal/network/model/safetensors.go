package model

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"twofold/internal/network/exact"
)

const (
	// MaxFileBytes has room for the largest shape that New accepts, with two specialists.
	MaxFileBytes = 16 << 20
	// maxHeaderBytes is above that file's header. Decoded, a header can take fifty times its size.
	maxHeaderBytes = 1 << 20

	metadataKey = "__metadata__"
)

var (
	errForeign = errors.New("not a Twofold model file")
	errCutOff  = errors.New("the model file is cut off")
)

// dtype is a type of a safetensors file's arrays.
type dtype struct {
	name  string
	bytes int
}

var (
	e4m3 = dtype{"F8_E4M3", 1}
	f32  = dtype{"F32", 4}
)

// entry describes an array in the header.
type entry struct {
	Dtype   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// archiveReader hands out the arrays of a safetensors file, and keeps track of which were taken.
type archiveReader struct {
	header map[string]json.RawMessage
	data   []byte
	taken  [][2]int
}

// take fills values from the array of that name, which must have the given type and shape.
func (a *archiveReader) take(name string, kind dtype, shape []int, values []float32) error {
	var e entry
	if json.Unmarshal(a.header[name], &e) != nil {
		return fmt.Errorf("tensor %s: missing or damaged", name)
	}
	if e.Dtype != kind.name || !slices.Equal(e.Shape, shape) {
		return fmt.Errorf("tensor %s: is %q %v, and must be %q %v", name, e.Dtype, e.Shape, kind.name, shape)
	}
	begin, end := e.Offsets[0], e.Offsets[1]
	if size := kind.bytes * len(values); begin < 0 || end < begin || end-begin != size {
		return fmt.Errorf("tensor %s: its offsets %v do not span %d bytes", name, e.Offsets, size)
	}
	if end > len(a.data) {
		return fmt.Errorf("tensor %s: %w", name, errCutOff)
	}
	for i := range values {
		if kind == e4m3 {
			values[i] = exact.Decode(a.data[begin+i])
		} else {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(a.data[begin+4*i:]))
		}
	}
	a.taken = append(a.taken, e.Offsets)
	return nil
}

// finish requires that every array was taken.
func (a *archiveReader) finish() error {
	if extra := len(a.header) - 1 - len(a.taken); extra > 0 {
		return fmt.Errorf("%d tensors belong to no stage", extra)
	}
	return checkCover(a.taken, len(a.data))
}

// checkCover requires that each byte of the data belongs to exactly one tensor.
func checkCover(spans [][2]int, size int) error {
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	end := 0
	for _, span := range spans {
		if span[0] != end {
			return fmt.Errorf("the model file is damaged: its tensors overlap or leave a gap at offset %d", end)
		}
		end = span[1]
	}
	if end != size {
		return fmt.Errorf("the model file is damaged: its tensors take %d bytes, and it holds %d", end, size)
	}
	return nil
}

func split(file []byte) (header map[string]json.RawMessage, data []byte, err error) {
	if len(file) > MaxFileBytes {
		return nil, nil, fmt.Errorf("%w: it is larger than %d MiB", errForeign, MaxFileBytes>>20)
	}
	if len(file) < 9 {
		return nil, nil, fmt.Errorf("%w, or cut off: it holds %d bytes", errForeign, len(file))
	}
	size, rest := binary.LittleEndian.Uint64(file), file[8:]
	if size > MaxFileBytes || rest[0] != '{' {
		return nil, nil, errForeign
	}
	if size > uint64(len(rest)) {
		return nil, nil, errCutOff
	}
	if size > maxHeaderBytes {
		return nil, nil, fmt.Errorf("%w: its header is larger than %d MiB", errForeign, maxHeaderBytes>>20)
	}
	if err := json.Unmarshal(rest[:size], &header); err != nil {
		return nil, nil, fmt.Errorf("the model file's header is damaged: %w", err)
	}
	return header, rest[size:], nil
}

// archiveWriter builds a safetensors file.
type archiveWriter struct {
	header map[string]any
	data   []byte
}

func (a *archiveWriter) put(name string, kind dtype, shape []int, values []float32) {
	begin := len(a.data)
	for _, v := range values {
		if kind == e4m3 {
			a.data = append(a.data, exact.Encode(v))
		} else {
			a.data = binary.LittleEndian.AppendUint32(a.data, math.Float32bits(v))
		}
	}
	a.header[name] = entry{kind.name, shape, [2]int{begin, len(a.data)}}
}

func (a *archiveWriter) file() ([]byte, error) {
	text, err := json.Marshal(a.header)
	if err != nil {
		return nil, err
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, a.data), nil
}
