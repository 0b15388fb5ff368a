package model

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/network/exact"
)

// A model file is a safetensors file; docs/model-format.md describes it.
const (
	formatName    = "twofold-model"
	formatVersion = "1"

	// MaxFileBytes is well above the size of the largest shape that New accepts.
	MaxFileBytes = 16 << 20
	// maxHeaderBytes is well above that shape's header. Decoded, a header can take fifty times its size.
	maxHeaderBytes = 1 << 20
)

var (
	errForeign = errors.New("not a Twofold model file")
	errCutOff  = errors.New("the model file is cut off")
)

type metadata struct {
	Format  string `json:"format"`
	Version string `json:"version"`
	Token   string `json:"token"`
	Stages  string `json:"stages"`
}

type entry struct {
	Dtype   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Parse reads a model file and proves the model exact.
func Parse(file []byte) (*Model, error) {
	header, data, err := split(file)
	if err != nil {
		return nil, err
	}
	m, err := fromMetadata(header["__metadata__"])
	if err != nil {
		return nil, err
	}
	tensors := m.tensors()
	spans := make([][2]int, len(tensors))
	for i, t := range tensors {
		if spans[i], err = t.read(header[t.name], data); err != nil {
			return nil, fmt.Errorf("tensor %s: %w", t.name, err)
		}
	}
	if extra := len(header) - 1 - len(tensors); extra > 0 {
		return nil, fmt.Errorf("%d tensors belong to no stage", extra)
	}
	if err := checkCover(spans, len(data)); err != nil {
		return nil, err
	}
	if err := m.Prove(); err != nil {
		return nil, err
	}
	return m, nil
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

func fromMetadata(raw json.RawMessage) (*Model, error) {
	var meta metadata
	if json.Unmarshal(raw, &meta) != nil || meta.Format != formatName {
		return nil, errForeign
	}
	if meta.Version != formatVersion {
		return nil, fmt.Errorf("the model file has format version %q, and this release reads version %s",
			meta.Version, formatVersion)
	}
	token, err := strconv.Atoi(meta.Token)
	if err != nil {
		return nil, fmt.Errorf("the model's token size: %w", err)
	}
	var shapes []Shape
	decoder := json.NewDecoder(strings.NewReader(meta.Stages))
	decoder.DisallowUnknownFields() // to ignore one would be to run another network
	if err := decoder.Decode(&shapes); err != nil {
		return nil, fmt.Errorf("the model's stage list: %w", err)
	}
	if !json.Valid([]byte(meta.Stages)) {
		return nil, errors.New("the model's stage list: text follows its end")
	}
	return New(token, shapes)
}

// read fills the tensor from the data, and returns the offsets that it came from.
func (t tensor) read(raw json.RawMessage, data []byte) (span [2]int, err error) {
	var e entry
	if json.Unmarshal(raw, &e) != nil {
		return span, errors.New("missing or damaged")
	}
	if e.Dtype != t.grid.dtype || !slices.Equal(e.Shape, t.shape) {
		return span, fmt.Errorf("is %q %v, and must be %q %v", e.Dtype, e.Shape, t.grid.dtype, t.shape)
	}
	fp8, size := t.grid == &weightGrid, len(t.values)
	if !fp8 {
		size *= 4
	}
	begin, end := e.Offsets[0], e.Offsets[1]
	if begin < 0 || end < begin || end-begin != size {
		return span, fmt.Errorf("its offsets %v do not span %d bytes", e.Offsets, size)
	}
	if end > len(data) {
		return span, errCutOff
	}
	for i := range t.values {
		if fp8 {
			t.values[i] = exact.Decode(data[begin+i]) * exact.WeightScale
		} else {
			t.values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[begin+4*i:]))
		}
	}
	return e.Offsets, nil
}

// Marshal returns the model's file. Its weights must be FP8 values.
func (m *Model) Marshal() ([]byte, error) {
	shapes := make([]Shape, len(m.Layers))
	for i := range m.Layers {
		shapes[i] = m.Layers[i].Shape
	}
	stages, err := json.Marshal(shapes)
	if err != nil {
		return nil, err
	}
	header := map[string]any{"__metadata__": metadata{formatName, formatVersion, strconv.Itoa(m.Token), string(stages)}}
	var data []byte
	for _, t := range m.tensors() {
		begin := len(data)
		for _, v := range t.values {
			if t.grid == &weightGrid {
				data = append(data, exact.Encode(v/exact.WeightScale))
			} else {
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
			}
		}
		header[t.name] = entry{t.grid.dtype, t.shape, [2]int{begin, len(data)}}
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, data), nil
}
