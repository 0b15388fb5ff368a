//go:build cgo

package staging

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"sync"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// tiny has only a gather and a head, which is enough wherever the kernels are not the subject.
var tiny = model.Random(1, 1, "")

// plainest runs on every device.
var plainest = kernels.Named("portable-f32")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load gives a driver under validation, and checks for leaks at the end of the test. Unless it is nil, fail is that of
// vk.Options.
func load(t *testing.T, fail func(call string) vk.Result) *program.Driver {
	t.Helper()
	options := vk.Options{Fail: fail, Validate: func(message string) { t.Error(message) }}
	d := must(program.Load(program.Options{Options: options}))
	t.Cleanup(func() {
		d.Close()
		if d.Objects() != 0 {
			t.Errorf("%d objects leaked", d.Objects())
		}
	})
	return d
}

func open(t *testing.T, d *program.Driver, v kernels.Variant, m *model.Model) *Backend {
	t.Helper()
	b := must(Open(t.Context(), must(d.Device(0)), v, m, 0))
	t.Cleanup(b.Close)
	return b
}

func noise(format frame.Format, size image.Point) frame.Frame {
	pixels := make([]byte, frame.PackedBytes(format, size))
	_, _ = rand.NewChaCha8([32]byte{byte(size.X), byte(size.Y)}).Read(pixels)
	return frame.Packed(format, size, pixels)
}

// sample is a job with the reference's answer.
type sample struct {
	backend.Job
	want frame.Frame
}

func newSample(m *model.Model, format frame.Format, size image.Point, source model.Source) *sample {
	keep := image.Rectangle{Max: size.Mul(2)}
	if size.X > 2 && size.Y > 2 {
		keep.Min = image.Pt(4, 2)
	}
	s := &sample{Job: backend.Job{
		Pass:       plan.NewPass(m, plan.Form{Format: format}, size),
		Parameters: model.Parameters{Source: source},
		Src:        noise(format, size),
		Keep:       keep,
		Dst:        frame.New(format, keep.Size()),
	}}
	must(0, reference.Backend{}.Run(context.Background(), &s.Job))
	s.want = s.Dst
	s.Dst = frame.New(format, keep.Size())
	return s
}

var errWrongBytes = errors.New("the bytes differ from the reference's")

func (s *sample) check(ctx context.Context, b *Backend) error {
	clear(s.Dst.Planes[0].Pix)
	if err := b.Run(ctx, &s.Job); err != nil {
		return err
	}
	for p := range s.Dst.Planes {
		if !bytes.Equal(s.Dst.Planes[p].Pix, s.want.Planes[p].Pix) {
			return fmt.Errorf("%v in %+v: %w", s.Src.Size, s.Src.Format, errWrongBytes)
		}
	}
	return nil
}

// calls counts Vulkan calls by name.
type calls struct {
	sync.Mutex
	count map[string]int
}

func newCalls() *calls { return &calls{count: map[string]int{}} }

func (c *calls) note(call string) vk.Result {
	c.Lock()
	defer c.Unlock()
	c.count[call]++
	return vk.Success
}
