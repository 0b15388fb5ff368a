package engine

import (
	"image"
	"math/rand/v2"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

var formats = []frame.Format{
	frame.RGBA8,
	frame.RGBA16,
	{Layout: frame.YCbCr420, Depth: 8},
	{Layout: frame.YCbCr422, Depth: 10, Siting: frame.Center},
}

// cpuAsGPU runs tiles side by side, as a GPU does, at the speed of the CPU's best kernel.
func cpuAsGPU(t *testing.T, m *model.Model) *Engine {
	t.Helper()
	e, _ := openFor(t, machineOf(gpuWith(cpuDevice().Variants[0])), Options{Device: "0"}, m)
	return e
}

func upscale(t *testing.T, e *Engine, task Task) frame.Frame {
	t.Helper()
	task.Dst = frame.New(task.Src.Format, task.Src.Size.Mul(2))
	must(0, e.Run(t.Context(), task))
	return task.Dst
}

func TestTilesGiveTheUntiledBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	models := []*model.Model{model.Random(1, 1, "bvb^"), model.Random(2, 2, "bb")}
	for i := range 16 {
		size := image.Pt(33+random.IntN(90), 1+random.IntN(70))
		if i == 0 {
			size = image.Pt(301, 203)
		}
		e := cpuAsGPU(t, models[i/4%2])
		s := sample{Task: Task{Src: selfcheck.StressFrame(formats[i%4], size)}}
		s.want = selfcheck.Samples(upscale(t, e, s.Task))
		for _, s.Tile = range []int{size.X / 5, size.X / 3, size.X / 2} {
			if err := s.check(t.Context(), e); err != nil || e.Timings().Tiles < 2 {
				t.Errorf("%v in %+v with tile %d: %v in %d tiles", size, s.Src.Format, s.Tile, err, e.Timings().Tiles)
			}
		}
	}
}

// surrounded returns a frame with a margin all round, in which it repeats.
func surrounded(src frame.Frame, margin image.Point) frame.Frame {
	endless := frame.New(src.Format, src.Size.Add(margin.Mul(2)))
	for plane := range src.Format.Planes() {
		// These count bytes across, and rows down.
		period := image.Rect(0, 0, len(src.Row(plane, 0)), src.Rows(plane))
		origin := src.Format.PlaneRect(plane, image.Rectangle{Max: margin}).Max
		origin.X *= src.Format.PixelBytes()
		for y := range endless.Rows(plane) {
			row := endless.Row(plane, y)
			for x := range row {
				from := image.Pt(x, y).Sub(origin).Mod(period)
				row[x] = src.Row(plane, from.Y)[from.X]
			}
		}
	}
	return endless
}

func TestWrappingEqualsAnEndlessPicture(t *testing.T) {
	m := model.Random(1, 2, "bb")
	e := cpuAsGPU(t, m)
	for i, size := range []image.Point{{50, 30}, {1, 3}, {18, 40}, {6, 5}} {
		s := sample{Task: Task{Src: selfcheck.StressFrame(formats[i], size), Wrap: true}}
		margin := image.Pt(1, 1).Mul(plan.Margin(m) + 3*plan.Grid(m))
		endless := upscale(t, e, Task{Src: surrounded(s.Src, margin)})
		s.want = selfcheck.Samples(endless.Sub(image.Rectangle{margin.Mul(2), margin.Add(size).Mul(2)}))
		for _, s.Tile = range []int{0, 16} {
			if err := s.check(t.Context(), e); err != nil {
				t.Errorf("%v in %+v with tile %d: %v", size, s.Src.Format, s.Tile, err)
			}
		}
	}
}

func TestManySizesKeepFewPlans(t *testing.T) {
	e := cpuAsGPU(t, tiny)
	for i := range 3 * maxPlans {
		upscale(t, e, Task{Src: frame.New(frame.RGBA8, image.Pt(1+i, 2))})
	}
	if len(e.kernel.plans) != maxPlans || len(e.runs.idle) != 1 {
		t.Errorf("%d plans and %d runs are kept", len(e.kernel.plans), len(e.runs.idle))
	}
}
