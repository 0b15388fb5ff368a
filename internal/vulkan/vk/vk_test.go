//go:build cgo

package vk

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"twofold/internal/dev/testenv"
)

// counter is testdata/count.comp, ready to run on a buffer that the host can read.
type counter struct {
	Commands
	pipeline      Pipeline
	bindings      Bindings
	words, result Buffer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(t *testing.T) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "count.spv")
	compiler := testenv.Tool(t, "glslangValidator")
	tool := exec.CommandContext(t.Context(), compiler, "-V", "-o", path, "testdata/count.comp")
	if out, err := tool.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return []byte(readText(t, path))
}

func newCounter(s Scope, spirv []byte, step uint32) *counter {
	c := &counter{
		Commands: must(s.Commands(Compute, 2)),
		pipeline: must(s.Pipeline(spirv, []uint32{step}, 0)),
		words:    must(s.Buffer(256, HostMemory)),
		result:   must(s.Buffer(256, HostMemory)),
	}
	clear(c.words.Bytes)
	c.bindings = must(s.Bindings(c.words))
	return c
}

func (c *counter) start(t *testing.T, push Push, groups uint32, barrier bool) {
	t.Helper()
	err := c.Record(func(r Recorder) {
		r.Timestamp()
		r.Dispatch(c.pipeline, c.bindings, &push, image.Pt(1, int(groups)))
		r.Timestamp()
		r.Timestamp() // There is no room for this one, and validation would object to it.
		if barrier {
			r.Barrier()
		}
		r.Copy(c.result, c.words, Span{Bytes: 256})
		r.HostBarrier()
	})
	if err = errors.Join(err, c.Submit(0, 0)); err != nil {
		t.Fatal(err)
	}
}

// open gives the first device, and checks for leaks at the end of the test.
func open(t *testing.T, validate func(string)) Device {
	t.Helper()
	in := must(Load(Options{Validate: validate}))
	d := must(in.Open(0, DeviceOptions{Statistics: true}))
	t.Cleanup(func() {
		d.Close()
		in.Close()
		if in.Objects() != 0 {
			t.Errorf("%d objects leaked", in.Objects())
		}
	})
	return d
}

func TestCallsSurviveTheCollector(t *testing.T) {
	d, spirv := open(t, func(message string) { t.Error(message) }), compile(t)
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	var garbage atomic.Pointer[[1 << 16]byte]
	go func() {
		for t.Context().Err() == nil {
			garbage.Store(new([1 << 16]byte))
		}
	}()
	for i := range uint32(20) {
		s := d.NewScope()
		c := newCounter(s, spirv, i%2)
		c.start(t, Push{i}, 1, true)
		if err := c.Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := binary.LittleEndian.Uint32(c.result.Bytes[252:]); got != i%2+i {
			t.Errorf("turn %d gave %d", i, got)
		}
		s.Close()
	}
}

func TestValidationSeesAMissingBarrier(t *testing.T) {
	var messages strings.Builder
	s := open(t, func(message string) { messages.WriteString(message) }).NewScope()
	newCounter(s, compile(t), 1).start(t, Push{}, 1, false)
	s.Close()
	if !strings.Contains(messages.String(), "READ_AFTER_WRITE") {
		t.Errorf("the layer said %q", messages.String())
	}
}

func TestWaitsEnd(t *testing.T) {
	in := must(Load(Options{}))
	defer in.Close()
	d, _ := must(in.Open(0, DeviceOptions{})).(*device)
	defer d.Close()
	s := d.NewScope()
	defer s.Close()
	c := newCounter(s, compile(t), 1)
	other := d.NewScope()
	must(other.Semaphore())
	d.patience = 0
	c.start(t, Push{0, 50000}, 100, true)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := c.Wait(ended); !errors.Is(err, context.Canceled) || d.hung.Load() {
		t.Errorf("a cancelled wait gave %v", err)
	}
	if err := c.Wait(t.Context()); !errors.Is(err, Timeout) || !d.hung.Load() {
		t.Errorf("a wait past the limit gave %v", err)
	}
	if _, err := other.Semaphore(); !errors.Is(err, DeviceLost) {
		t.Errorf("a hung device gave %v for a new object", err)
	}
	before := in.Objects()
	other.Close()
	if in.Objects() != before {
		t.Error("an object of a hung device was destroyed")
	}
	d.patience = softwarePatience
	d.hung.Store(false)
}

func TestTheDriverOfAHungDeviceStaysLoaded(t *testing.T) {
	in := must(Load(Options{}))
	d, _ := must(in.Open(0, DeviceOptions{})).(*device)
	before := in.Objects()
	d.hung.Store(true)
	d.Close()
	in.Close()
	if in.Objects() != before {
		t.Errorf("of %d objects, %d are left", before, in.Objects())
	}
}

func TestMissingVulkan(t *testing.T) {
	if _, err := load("libtwofold-absent.so", Options{}); !errors.Is(err, ErrNoLoader) {
		t.Errorf("without a loader: %v", err)
	}
	absent := filepath.Join(t.TempDir(), "absent.json")
	t.Setenv("VK_DRIVER_FILES", absent)
	t.Setenv("VK_ICD_FILENAMES", absent)
	_, err := Load(Options{})
	const cause = "vkCreateInstance: VK_ERROR_INCOMPATIBLE_DRIVER"
	if !errors.Is(err, ErrNoDriver) || !strings.HasSuffix(err.Error(), cause) {
		t.Errorf("without a driver: %v", err)
	}
}

func TestOneInstanceStaysToKeepTheDriversLoaded(t *testing.T) {
	anInstanceIsKept.Store(false)
	for turn, want := range []bool{true, false, false} {
		in := must(Load(Options{})).(*instance)
		in.Close()
		if kept := in.api.instance != nil; kept != want {
			t.Errorf("instance %d was kept: %v", turn, kept)
		}
	}
}
