package replay

import (
	"bytes"
	"embed"
	"errors"
	"flag"
	"fmt"
	"image"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/model"
	"twofold/rr"
	"twofold/rr/weights"
)

var update = flag.Bool("update", false, "record testdata again with the reference, all but "+frozen)

// frozen is never recorded again: every later release has to verify it.
const frozen = "version1.rec"

// testdata is embedded, so that the test binary can be taken to another machine.
//
//go:embed testdata/*.rec
var testdata embed.FS

func TestMain(m *testing.M) { testenv.Main(m) }

// recording returns a file of testdata.
func recording(tb testing.TB, name string) []byte {
	tb.Helper()
	if s, ok := scripts[name]; ok && *update {
		must(0, os.WriteFile("testdata/"+name, s.record(tb, rr.Options{Kernel: "reference"}), 0o666))
		return must(os.ReadFile("testdata/" + name))
	}
	return must(testdata.ReadFile("testdata/" + name))
}

// eachKernel runs a subtest for every variant on the devices whose kind is wanted, and returns how many.
func eachKernel(t *testing.T, wanted func(kind string) bool, test func(*testing.T, rr.Options)) (count int) {
	t.Helper()
	for _, device := range must(rr.Devices()) {
		for _, kernel := range device.Kernels {
			if wanted(device.Kind) {
				count++
				options := rr.Options{Device: device.ID, Kernel: kernel}
				t.Run(device.ID+"/"+kernel, func(t *testing.T) { test(t, options) })
			}
		}
	}
	return count
}

func verifying(names ...string) func(*testing.T, rr.Options) {
	return func(t *testing.T, o rr.Options) {
		for _, name := range names {
			report, err := Verify(t.Context(), bytes.NewReader(recording(t, name)), o)
			if err != nil || report.Frames == 0 || report.Kernel != o.Kernel {
				t.Errorf("%s: %v, after %+v", name, err, report)
			}
		}
	}
}

func TestRecordedBytesOnTheCPU(t *testing.T) {
	names := append(slices.Sorted(maps.Keys(scripts)), frozen)
	eachKernel(t, func(kind string) bool { return kind == "cpu" }, verifying(names...))
}

// A software device spends seconds on compiling each block, so there every variant gets the recording of format 2, and
// the one that all devices run gets those of format 1 too. Package staging runs both formats on every variant.
func TestRecordedBytesOnVulkan(t *testing.T) {
	ran := eachKernel(t, func(kind string) bool { return kind != "cpu" }, func(t *testing.T, o rr.Options) {
		names := []string{"integers.rec"}
		if o.Kernel == "portable-f32" || !isSoftware(o.Device) {
			names = append(names, "street.rec", "video.rec", "temporal.rec", frozen)
		} else {
			testenv.Extra(t, "matrix and dot product kernels")
		}
		verifying(names...)(t, o)
	})
	if ran == 0 {
		t.Error("no Vulkan device runs a kernel; to test the CPU alone, add -skip Vulkan")
	}
}

func isSoftware(id string) bool {
	return slices.ContainsFunc(must(rr.Devices()), func(d rr.Device) bool { return d.ID == id && d.Kind == "software" })
}

func TestBuiltInModelsOnTheCPU(t *testing.T) {
	small := script{takes: []take{{rgba8, image.Pt(19, 11), rr.SourceRender}}}
	for _, name := range weights.Names() {
		file := small.record(t, rr.Options{Model: name, Kernel: "reference"})
		if _, err := Verify(t.Context(), bytes.NewReader(file), rr.Options{Device: "cpu"}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A real GPU gets every built-in model on every kernel, with frames that fill it. A software device would take hours
// over that, and gets the quickest model on its plainest kernel, with frames that are just large enough for two tiles.
func TestBuiltInModelsOnVulkan(t *testing.T) {
	small := script{takes: []take{{rgba8, image.Pt(70, 9), rr.SourceRender}}}
	large := script{takes: []take{
		{rgba8, image.Pt(1280, 720), rr.SourceRender}, {rgba16, image.Pt(333, 211), rr.SourcePhoto},
		{video8, image.Pt(641, 359), rr.SourceCompressed}, {rgba8, image.Pt(7, 9), rr.SourceAuto},
	}}
	verified := 0
	for _, name := range weights.Names() {
		check := func(s script, tile int) func(*testing.T, rr.Options) {
			recorded := sync.OnceValue(func() []byte { return s.record(t, rr.Options{Model: name, Device: "cpu"}) })
			return func(t *testing.T, o rr.Options) {
				for _, o.Tile = range []int{0, tile} {
					verified++
					if _, err := Verify(t.Context(), bytes.NewReader(recorded()), o); err != nil {
						t.Errorf("%s with tile %d: %v", name, o.Tile, err)
					}
				}
			}
		}
		isHardware := func(kind string) bool { return kind != "cpu" && kind != "software" }
		onHardware := eachKernel(t, isHardware, check(large, 200))
		if onHardware == 0 && name == "fast" {
			check(small, 48)(t, rr.Options{Device: "0", Kernel: "portable-f32"})
		}
	}
	if verified == 0 {
		t.Error("nothing ran on Vulkan")
	}
}

func TestTilesGiveTheRecordedBytes(t *testing.T) {
	for name := range scripts {
		for _, tile := range []int{1, 32} {
			options := rr.Options{Device: "cpu", Tile: tile}
			if _, err := Verify(t.Context(), bytes.NewReader(recording(t, name)), options); err != nil {
				t.Errorf("%s with tile %d: %v", name, tile, err)
			}
		}
	}
}

// Without this, testdata could go on passing after its scripts have changed.
func TestTestdataIsWhatItsScriptsRecord(t *testing.T) {
	for name, s := range scripts {
		got, want := chunksOf(s.record(t, rr.Options{Device: "cpu"})), chunksOf(recording(t, name))
		if !slices.EqualFunc(got, want, func(a, b chunk) bool {
			mayDiffer := a.tag == tagOptions || a.tag == tagPixels || a.tag == tagGeometry
			return a.tag == b.tag && (mayDiffer || bytes.Equal(a.data, b.data))
		}) {
			t.Errorf("%s is out of date; run go test ./replay -run Scripts -update", name)
		}
	}
}

func mismatchOf(t *testing.T, chunks []chunk) *Mismatch {
	t.Helper()
	report, err := Verify(t.Context(), bytes.NewReader(fileOf(chunks)), rr.Options{Device: "cpu"})
	m, ok := errors.AsType[*Mismatch](err)
	if !ok {
		t.Fatalf("got %v, and no mismatch", err)
	}
	place := fmt.Sprintf("%q, at input pixel %v", m.Stage, m.Area.Min)
	if report.Frames != m.Frame-1 || !strings.Contains(err.Error(), place) {
		t.Errorf("%v, after %+v", err, report)
	}
	return m
}

func TestOneChangedWeightFailsAtItsStage(t *testing.T) {
	for i := range scripts["street.rec"].model.Layers {
		chunks := chunksOf(recording(t, "street.rec"))
		m := must(model.Parse(chunks[1].data))
		layer := &m.Layers[i]
		w := layer.Linear.W
		if layer.Kind == model.Block {
			w = layer.Down.W
		}
		w[slices.Index(w, slices.Max(w))] *= -1
		chunks[1].data = must(m.Marshal())
		want := layer.Name
		if layer.Kind == model.Head {
			want = output
		}
		if got := mismatchOf(t, chunks); got.Frame != 1 || got.Stage != want {
			t.Errorf("a weight of %s: %v", layer.Name, got)
		}
	}
}

func TestAMismatchSaysWhere(t *testing.T) {
	chunks, s := chunksOf(recording(t, "street.rec")), scripts["street.rec"]
	f, at := s.draw(1), image.Pt(20, 13)
	f.Planes[0].Pix[at.Y*f.Planes[0].Stride+4*at.X] ^= 0x80
	chunks[2+3+1].data = deflate(f)
	// A token sees the 3x3 pixels around it.
	want := Mismatch{2, "gather", image.Rectangle{at, at.Add(image.Pt(1, 1))}.Inset(-1)}
	if got := mismatchOf(t, chunks); *got != want {
		t.Errorf("got %+v, want %+v", *got, want)
	}
}

func TestEveryPlaneOfTheOutputIsCompared(t *testing.T) {
	chunks := chunksOf(recording(t, "video.rec"))
	digests, size := chunks[4].data, scripts["video.rec"].takes[0].size
	digests[len(digests)-1] ^= 1 // the last row of Cr
	want := Mismatch{1, output, image.Rect(0, size.Y-1, size.X, size.Y)}
	if got := mismatchOf(t, chunks); *got != want {
		t.Errorf("got %+v, want %+v", *got, want)
	}
}
