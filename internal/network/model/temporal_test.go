package model_test

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"twofold/internal/network/model"
)

func temporalFile(t *testing.T, m *model.Model) []byte {
	t.Helper()
	file, err := m.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestATemporalModelSurvivesItsFile(t *testing.T) {
	m := model.RandomTemporal(1, "bvb^")
	if read, err := model.Parse(temporalFile(t, m)); err != nil || !reflect.DeepEqual(read, m) {
		t.Errorf("it differs, or: %v", err)
	}
}

func TestFaultyTemporalFilesNameTheFault(t *testing.T) {
	file := temporalFile(t, model.RandomTemporal(1, ""))
	for _, c := range []struct{ from, to, message string }{
		{`"sequence"`, `"hologram"`, `input is "hologram"`},
		{`"token":"1"`, `"token":"2"`, "a token of 1"},
		{`"input"`, `"other"`, "gather.weight"},
		{`"version":"2"`, `"version":"1"`, "gather.weight"},
	} {
		_, err := model.Parse(bytes.Replace(file, []byte(c.from), []byte(c.to), 1))
		if err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s gave %v", c.to, err)
		}
	}
}

func TestTheProofCountsATemporalGathersBias(t *testing.T) {
	m := model.RandomTemporal(1, "")
	m.Layers[0].Linear.Bias[3] = 510
	if err := m.Prove(); !errors.Is(err, model.ErrInexact) {
		t.Errorf("got %v", err)
	}
}
