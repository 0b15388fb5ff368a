package model_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

func withStrength(m *model.Model) *model.Model {
	m.DefaultStrength = 50
	m.Layers[0].Strength = slices.Repeat([]float32{exact.SumStep * 3}, model.Channels)
	return m
}

// withSpecialists gives a model of one block and a strength two more sets of weights.
func withSpecialists() *model.Model {
	m := withStrength(model.Random(1, 1, "b"))
	m.Specialists[model.Photo] = withStrength(model.Random(2, 1, "b"))
	m.Specialists[model.Compressed] = withStrength(model.Random(3, 1, "b"))
	return m
}

func TestFormat2SurvivesItsFile(t *testing.T) {
	for _, m := range []*model.Model{
		model.Random(1, 1, "Bv^"), withStrength(model.Random(2, 2, "b")), withSpecialists(),
	} {
		got, err := model.Parse(marshal(t, m))
		if err != nil || !reflect.DeepEqual(got, m) {
			t.Errorf("it came back changed, with %v", err)
		}
	}
}

func TestFormat2RefusesWhatBytesCannotHold(t *testing.T) {
	setRow := func(m *model.Model, weights ...float32) *model.Matrix {
		query := &m.Layers[1].Query
		clear(query.Row(0))
		copy(query.Row(0), weights)
		query.Bias[0] = 0
		return query
	}
	for want, change := range map[string]func(*model.Model){
		"query.weight[1] is 0.00390625": func(m *model.Model) { setRow(m, 1, 0x1p-8) }, // the row's step is 2^-6
		"query.weight[0] is 0.53125":    func(m *model.Model) { setRow(m, 17.0/32) },   // five significant bits
		"query.weight[0] is 9":          func(m *model.Model) { setRow(m, 9) },
		"query.bias[0] is 0.000244":     func(m *model.Model) { setRow(m, 1).Bias[0] = 0x1p-12 },
		"query.bias[0] is -128":         func(m *model.Model) { setRow(m, 1).Bias[0] = -128 },
		"stage gather can reach":        func(m *model.Model) { withStrength(m).Layers[0].Strength[3] = 6 },
	} {
		m := model.Random(1, 1, "b")
		change(m)
		wantError(t, want, m.Prove(), want)
	}
}

func TestVersion2StillOpens(t *testing.T) {
	const hash = "c8a21309e5d1cdb6a3f8f8b2e40d9f545685a06368f453fbbebb35f02757e075"
	want := withStrength(model.Random(1, 2, "bv^"))
	want.Specialists[model.Compressed] = withStrength(model.Random(2, 2, "bv^"))
	wantFrozenFile(t, "testdata/version2.safetensors", hash, want)
}

func TestAHintTakesItsSpecialistOrElseTheMainWeights(t *testing.T) {
	m := withSpecialists()
	for source, want := range []int{model.Auto: 0, model.Photo: 1, model.Render: 0, model.Compressed: 2} {
		source := model.Source(source)
		if got := m.WeightSetFor(source); got != want || m.WeightSets()[got] != m.For(source) {
			t.Errorf("source %d takes set %d, want %d", source, got, want)
		}
	}
}

func TestASpecialistIsProvedToo(t *testing.T) {
	m := withSpecialists()
	m.Specialists[model.Compressed].Layers[1].Query.W[0] = 9
	wantError(t, "a weight", m.Prove(), "compressed/block1.query.weight[0] is 9")

	m = withSpecialists()
	m.Specialists[model.Photo].Layers[0].Strength[3] = 6
	wantError(t, "a sum", m.Prove(), "stage gather can reach")
}

func TestTheListOfSpecialistsMustMatchTheTensors(t *testing.T) {
	file := marshal(t, withSpecialists())
	// Each list is as long as the one that it replaces.
	for list, want := range map[string]string{
		`"photo,compressed"`: "",
		`"photo,render"    `: "tensor render/gather.weight: missing",
		`"photo"           `: "tensors belong to no stage",
		`"photo,photo"     `: "each must be another of auto, photo, render, compressed",
		`"photo,"          `: "each must be another of",
	} {
		_, err := model.Parse(bytes.Replace(file, []byte(`"photo,compressed"`), []byte(list), 1))
		if want != "" {
			wantError(t, list, err, want)
		} else if err != nil {
			t.Error(err)
		}
	}
}

// The integer kernels add a sum to the bits of a float, which holds 22 bits and a sign.
func TestNoSumOfBytesCanOverflowItsFloat(t *testing.T) {
	for _, terms := range []int{9 * model.Channels, model.MaxHidden} {
		if most := terms * exact.MaxSteps * exact.MaxSteps; most >= 1<<22 {
			t.Errorf("%d terms reach %d", terms, most)
		}
	}
}
