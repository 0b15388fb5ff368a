//go:build cgo

package viewer

import (
	"context"
	"flag"
	"image"
	"os"
	"slices"
	"testing"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/dev/scene"
	"twofold/internal/engine"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
	"twofold/rr/weights"
)

var (
	benchDevice = flag.String("device", "auto", "the Vulkan device to benchmark")
	benchModel  = flag.String("model", "default", "the model to benchmark")
	benchHeight = flag.Int("height", 720, "the height of the 16:9 frames")
	benchFrames = flag.Int("frames", 300, "how many frames to time, after a tenth as many")
)

// usualCache is read before TestMain replaces it. The benchmark times no compile, so it need not wait for one.
var usualCache = os.Getenv("XDG_CACHE_HOME")

// BenchmarkFrameLoop times the whole loop but for decoding and presenting: upload, network, conversions, bicubic, the
// overlay and the composition of a window that shows the result at 1:1. Frames overlap as they do in playback. It
// reports the time between frames on show, the network's own time on an otherwise idle device, and their difference.
func BenchmarkFrameLoop(b *testing.B) {
	b.Setenv("XDG_CACHE_HOME", usualCache)
	driver := must(program.Load(program.Options{}))
	defer driver.Close()
	size := image.Pt(*benchHeight*16/9, *benchHeight)
	pixels := scene.Render(size.X, size.Y, 0).Pix
	measure := func(name string, format frame.Format) {
		b.Run(name, func(b *testing.B) {
			src := frame.Packed(format, size, pixels)
			network, loop := timeNetwork(b, driver, src), timeLoop(b, driver, src)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(network.Seconds()*1e3, "network-ms")
			b.ReportMetric(loop.Seconds()*1e3, "loop-ms")
			b.ReportMetric((loop-network).Seconds()*1e3, "extra-ms")
		})
	}
	measure("rgba", frame.RGBA8)
	measure("yuv420", frame.Format{Layout: frame.YCbCr420, Depth: 8})
}

// timeNetwork returns the median of the stages' timestamps, summed over a frame.
func timeNetwork(b *testing.B, driver *program.Driver, src frame.Frame) time.Duration {
	m := must(loadModels(weights.Read, *benchModel)).named(*benchModel)
	e := must(engine.Open(engine.Options{Device: *benchDevice, Driver: driver}, m.Model))
	defer e.Close()
	task := engine.Task{Src: src, Dst: frame.New(src.Format, src.Size.Mul(2))}
	times := make([]time.Duration, *benchFrames/3+1)
	for i := range times {
		must(0, e.Run(b.Context(), task))
		for _, stage := range e.Timings().Stages {
			times[i] += stage.Time
		}
	}
	if b.Log(e.Choice()); e.Choice().Device.Index == engine.CPU {
		b.Fatal("this benchmark needs a Vulkan device: name one with -device")
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// timeLoop returns the mean time between frames, and fails unless each was drawn.
func timeLoop(b *testing.B, driver *program.Driver, src frame.Frame) time.Duration {
	var a *app
	var drawn []time.Time
	warm := *benchFrames/10 + 1
	window := newFakeWindow(src.Size.Mul(2), func(vk.Device, vk.Buffer, image.Point) error {
		if a.shown != nil && a.shown.Number == len(drawn) {
			drawn = append(drawn, time.Now())
		} else if a.shown != nil && a.shown.Number > len(drawn) {
			b.Errorf("frame %d was not drawn", len(drawn))
		}
		if len(drawn) > warm+*benchFrames || b.Failed() {
			a.stop(nil)
		}
		return nil
	})
	a = newApp(b.Context(), driver, window, Options{
		Playlist: must(media.NewPlaylist()), Model: *benchModel, Device: *benchDevice,
		Compare: compareBicubic, EveryFrame: true,
		Notify: func(message string) { b.Error(message) },
	})
	a.play = func(_ context.Context, _ string, _ media.Options, emit func(media.Frame) error) (err error) {
		for err == nil {
			err = emit(media.Frame{Pixels: src, Moving: true})
		}
		return err
	}
	if err := a.run(); err != nil || b.Failed() {
		b.Fatal(err)
	}
	return drawn[warm+*benchFrames].Sub(drawn[warm]) / time.Duration(*benchFrames)
}
