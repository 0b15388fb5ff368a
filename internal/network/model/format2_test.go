package model_test

import (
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

func TestFormat2SurvivesItsFile(t *testing.T) {
	for _, m := range []*model.Model{model.Random(1, 1, "Bv^"), withStrength(model.Random(2, 2, "b"))} {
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

// The integer kernels add a sum to the bits of a float, which holds 22 bits and a sign.
func TestNoSumOfBytesCanOverflowItsFloat(t *testing.T) {
	for _, terms := range []int{9 * model.Channels, model.MaxHidden} {
		if most := terms * exact.MaxSteps * exact.MaxSteps; most >= 1<<22 {
			t.Errorf("%d terms reach %d", terms, most)
		}
	}
}
