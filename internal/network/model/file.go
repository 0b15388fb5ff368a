package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/network/exact"
)

// A model file is a safetensors file; docs/model-format.md describes it.
const formatName = "twofold-model"

var versions = map[string]exact.Format{"1": exact.Format1, "2": exact.Format2}

type metadata struct {
	Format      string `json:"format"`
	Version     string `json:"version"`
	Token       string `json:"token"`
	Stages      string `json:"stages"`
	Strength    string `json:"strength,omitempty"`
	Input       string `json:"input,omitempty"`
	Specialists string `json:"specialists,omitempty"`
}

// sequenceInput is the input of a temporal model. Any other model names none.
const sequenceInput = "sequence"

// Parse reads a model file and proves the model exact.
func Parse(file []byte) (*Model, error) {
	header, data, err := split(file)
	if err != nil {
		return nil, err
	}
	m, err := fromMetadata(header[metadataKey])
	if err != nil {
		return nil, err
	}
	archive := &archiveReader{header: header, data: data}
	for _, t := range m.tensors() {
		if err := t.read(archive); err != nil {
			return nil, err
		}
	}
	if err := archive.finish(); err != nil {
		return nil, err
	}
	if err := m.Prove(); err != nil {
		return nil, err
	}
	return m, nil
}

func fromMetadata(raw json.RawMessage) (*Model, error) {
	var meta metadata
	if json.Unmarshal(raw, &meta) != nil || meta.Format != formatName {
		return nil, errForeign
	}
	format, known := versions[meta.Version]
	if !known {
		return nil, fmt.Errorf("the model file has format version %q, and this release reads 1 and 2", meta.Version)
	}
	token, err := strconv.Atoi(meta.Token)
	if err != nil {
		return nil, fmt.Errorf("the model's token size: %w", err)
	}
	shapes, err := parseStages(meta.Stages)
	if err != nil {
		return nil, fmt.Errorf("the model's stage list: %w", err)
	}
	// Format 1 ignores every other key.
	if format != exact.Format1 && meta.Input != "" {
		return temporalFrom(meta, shapes)
	}
	m, err := New(format, token, shapes)
	if err != nil || format == exact.Format1 {
		return m, err
	}
	if meta.Strength != "" {
		strength, err := strconv.Atoi(meta.Strength)
		if err != nil || strength < 0 || strength > MaxStrength {
			return nil, fmt.Errorf("the model's strength is %q, and must be from 0 to %d", meta.Strength, MaxStrength)
		}
		m.giveStrength(strength)
	}
	if err := m.addSpecialists(meta.Specialists); err != nil {
		return nil, err
	}
	return m, nil
}

func temporalFrom(meta metadata, shapes []Shape) (*Model, error) {
	switch {
	case meta.Input != sequenceInput:
		return nil, fmt.Errorf("the model's input is %q, and this release knows only %q", meta.Input, sequenceInput)
	case meta.Token != "1" || meta.Strength != "" || meta.Specialists != "":
		return nil, errors.New("a temporal model must have a token of 1 and no strength or specialists")
	}
	return NewTemporal(shapes)
}

func parseStages(text string) (shapes []Shape, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields() // to ignore one would be to run another network
	if err := decoder.Decode(&shapes); err != nil {
		return nil, err
	}
	if !json.Valid([]byte(text)) {
		return nil, errors.New("text follows its end")
	}
	return shapes, nil
}

// stepsName returns the name of the array that holds the step of each row of stepped weights.
func (t tensor) stepsName() string { return strings.TrimSuffix(t.name, "weight") + "step" }

// read fills the tensor. A weight is stored as an E4M3 number, which is multiplied by its row's scale.
func (t tensor) read(archive *archiveReader) error {
	if !t.holdsWeights() {
		return archive.take(t.name, f32, t.shape, t.values)
	}
	if err := archive.take(t.name, e4m3, t.shape, t.values); err != nil {
		return err
	}
	scales := []float32{exact.WeightScale}
	if t.role == steppedWeights {
		scales = make([]float32, t.matrix.Rows)
		if err := archive.take(t.stepsName(), f32, t.shape[:1], scales); err != nil {
			return err
		}
		if row := slices.IndexFunc(scales, isNoStep); row >= 0 {
			return fmt.Errorf("%w: %s[%d] is %v, which is not a power of two from 2^-10 to 2^-3",
				ErrInexact, t.stepsName(), row, scales[row])
		}
	}
	for i := range t.values {
		t.values[i] *= scales[i*len(scales)/len(t.values)]
	}
	return nil
}

func isNoStep(v float32) bool { return v != exact.PowerBelow(v) || v < 0x1p-10 || v > 0x1p-3 }

// write is the reverse of read.
func (t tensor) write(archive *archiveWriter) {
	if !t.holdsWeights() {
		archive.put(t.name, f32, t.shape, t.values)
		return
	}
	scales := []float32{exact.WeightScale}
	if t.role == steppedWeights {
		scales = nil
		for row := range t.matrix.Rows {
			scales = append(scales, exact.RowStep(t.matrix.Row(row)))
		}
		archive.put(t.stepsName(), f32, t.shape[:1], scales)
	}
	stored := make([]float32, len(t.values))
	for i, v := range t.values {
		stored[i] = v / scales[i*len(scales)/len(t.values)]
	}
	archive.put(t.name, e4m3, t.shape, stored)
}

// Marshal returns the model's file. Its values must be ones that its format allows.
func (m *Model) Marshal() ([]byte, error) {
	stages, err := json.Marshal(m.Shapes())
	if err != nil {
		return nil, err
	}
	meta := metadata{
		Format:      formatName,
		Version:     strconv.Itoa(m.Format.Version),
		Token:       strconv.Itoa(m.Token),
		Stages:      string(stages),
		Specialists: m.specialistList(),
	}
	if m.HasStrength() {
		meta.Strength = strconv.Itoa(m.DefaultStrength)
	}
	if m.Temporal {
		meta.Input = sequenceInput
	}
	archive := &archiveWriter{header: map[string]any{metadataKey: meta}}
	for _, t := range m.tensors() {
		t.write(archive)
	}
	return archive.file()
}
