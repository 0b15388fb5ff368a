package model_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

func marshal(tb testing.TB, m *model.Model) []byte {
	tb.Helper()
	file, err := m.Marshal()
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

func join(header string, data []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

func split(file []byte) (header string, data []byte) {
	end := 8 + binary.LittleEndian.Uint64(file)
	return string(file[8:end]), file[end:]
}

func wantError(t *testing.T, what string, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want an error with %q", what, err, words)
	}
}

func TestRoundTrip(t *testing.T) {
	for seed, outline := range []string{"", "b", "bvB^b", "vvvb^^^"} {
		m := model.RandomIn(exact.Format1, uint64(seed), 1+seed%2, outline)
		again, err := model.Parse(marshal(t, m))
		if err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("%q came back changed; error %v", outline, err)
		}
	}
}

func TestTheLargestShapeFitsItsFile(t *testing.T) {
	shapes := make([]model.Shape, model.MaxLayers)
	for i := range shapes {
		shapes[i] = model.Shape{Name: fmt.Sprintf("%032d", i), Kind: model.Block, Shift: 4, Hidden: model.MaxHidden}
	}
	shapes[0] = model.Shape{Name: "g", Kind: model.Gather}
	shapes[len(shapes)-1] = model.Shape{Name: "h", Kind: model.Head}
	m, err := model.New(exact.Format1, 2, shapes)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := model.Parse(marshal(t, m)); err != nil {
		t.Error(err)
	}
}

// wantFrozenFile checks a file that stands for those that users have kept. It is never written again.
func wantFrozenFile(t *testing.T, path, hash string, want *model.Model) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(file)); got != hash {
		t.Fatalf("the file was changed: its hash is %s", got)
	}
	m, err := model.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(m, want) {
		t.Error("the file no longer gives the weights that were written")
	}
}

func TestVersion1StillOpens(t *testing.T) {
	const hash = "b5ed10c086b5480685e1ae51b5a18b3c24c08f82a70ae2ce0fc12eed4b27ba31"
	wantFrozenFile(t, "testdata/version1.safetensors", hash, model.RandomIn(exact.Format1, 1, 2, "bvb^"))
}

func TestEveryCutOffFileIsRefused(t *testing.T) {
	file := marshal(t, model.RandomIn(exact.Format1, 1, 1, ""))
	for size := range file {
		_, err := model.Parse(file[:size])
		wantError(t, fmt.Sprint(size, " bytes"), err, "cut off")
	}
}

func TestForeignFilesAreRefused(t *testing.T) {
	for what, file := range map[string][]byte{
		"a picture":           []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"),
		"a PyTorch archive":   []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00"),
		"a Git LFS pointer":   []byte("version https://git-lfs.github.com/spec/v1\n"),
		"text with a brace":   []byte("weights={1, 2, 3}"),
		"no metadata":         join(`{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`, make([]byte, 4)),
		"another's metadata":  join(`{"__metadata__":{"format":"pt"}}`, nil),
		"a very large tensor": join(`{}`, make([]byte, model.MaxFileBytes)),
	} {
		_, err := model.Parse(file)
		wantError(t, what, err, "not a Twofold model file")
	}
}

func TestFaultyHeadersNameTheFault(t *testing.T) {
	header, data := split(marshal(t, model.RandomIn(exact.Format1, 1, 1, "b")))
	for _, c := range []struct{ old, replacement, words string }{
		{`"version":"1"`, `"version":"3"`, `format version "3", and this release reads 1 and 2`},
		{`"token":"1"`, `"token":"one"`, "token size"},
		{`"token":"1"`, `"token":"3"`, "must be 1 or 2"},
		{`"token":"1"`, `"token":"2"`, "tensor gather.weight: is"},
		{`"stages":"[`, `"stages":"`, "stage list"},
		{`}]"`, `}] []"`, "stage list: text follows"},
		{`"stages":"[`, `"stages":"[` + strings.Repeat("{},", 1<<19), "header is larger than 1 MiB"},
		{`\"block\"`, `\"dense\"`, `stage block1: unknown kind "dense"`},
		{`\"hidden\":64`, `\"hidden\":3200000000`, "hidden width"},
		{`\"hidden\":64`, `\"hidden\":64,\"heads\":4`, `unknown field "heads"`},
		{`"head.bias"`, `"head.offset"`, "tensor head.bias: missing"},
		{`"head.bias":`, `"spare":{},"head.bias":`, "belong to no stage"},
		{`"F8_E4M3"`, `"F16"`, `is "F16"`},
		{`[0,864]`, `[-1,863]`, "do not span 864 bytes"},
		{`[0,864]`, `[0,863]`, "do not span 864 bytes"},
		{`[0,864]`, `[1,865]`, "overlap or leave a gap"},
		{`[0,864]`, `[9000000000,9000000864]`, "cut off"},
		{`}}`, `}`, "header is damaged"},
	} {
		_, err := model.Parse(join(strings.Replace(header, c.old, c.replacement, 1), data))
		wantError(t, c.old, err, c.words)
	}
}

// A transfer in text mode adds bytes, which would move weights into the places of others.
func TestAddedBytesAreRefused(t *testing.T) {
	header, data := split(marshal(t, model.RandomIn(exact.Format1, 1, 1, "")))
	_, err := model.Parse(join(header, append(data, '\r')))
	wantError(t, "one more byte", err, fmt.Sprint("it holds ", len(data)+1))
}

func TestInexactFilesAreRefused(t *testing.T) {
	header, data := split(marshal(t, model.RandomIn(exact.Format1, 1, 1, "")))
	number := func(v float64) []byte { return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v))) }
	const firstWeight, firstHint = 0, 864
	for what, c := range map[string]struct {
		at    int
		bytes []byte
	}{
		"a weight of 9":          {firstWeight, []byte{0x49}},
		"a weight that is NaN":   {firstWeight, []byte{0x7f}},
		"a row of weights of 8":  {firstWeight, bytes.Repeat([]byte{0x48}, 27)},
		"a bias between steps":   {firstHint, number(0x1p-16)},
		"a bias that is NaN":     {firstHint, number(math.NaN())},
		"a bias that is endless": {firstHint, number(math.Inf(-1))},
	} {
		changed := slices.Clone(data)
		copy(changed[c.at:], c.bytes)
		if _, err := model.Parse(join(header, changed)); !errors.Is(err, model.ErrInexact) {
			t.Errorf("%s: got %v", what, err)
		}
	}
}

// FuzzParse runs its seeded damage in every test run. What Parse accepts must be a model that survives a round trip.
func FuzzParse(f *testing.F) {
	file, random := marshal(f, model.RandomIn(exact.Format1, 1, 1, "v^")), rand.New(rand.NewPCG(1, 2))
	header, _ := split(file)
	for i := range 600 {
		damaged := slices.Clone(file)
		if i%3 == 0 {
			damaged[random.IntN(len(file))] ^= 1 << random.IntN(8)
		} else {
			damaged[random.IntN(8+len(header))] = header[random.IntN(len(header))]
		}
		f.Add(damaged)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := model.Parse(file)
		if err != nil {
			return
		}
		if again, err := model.Parse(marshal(t, m)); err != nil || !reflect.DeepEqual(again, m) {
			t.Errorf("an accepted model came back changed; error %v", err)
		}
	})
}
