package speed

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"twofold/bench/internal/table"
	"twofold/internal/dev/testenv"
	"twofold/internal/network/model"
	"twofold/rr"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestPercentilesAreMeasuredTimes(t *testing.T) {
	var times []time.Duration
	for i := range 200 {
		times = append(times, time.Duration(i*7%200+1)*time.Millisecond)
	}
	if got := spreadOf(times); got != (Spread{100, 198}) {
		t.Errorf("1 to 200 ms give %v", got)
	}
	if got := spreadOf(times[:1]); got != (Spread{1, 1}) {
		t.Errorf("one time of 1 ms gives %v", got)
	}
}

// slowStarter takes a second for each of its first frames, and a millisecond from then on.
type slowStarter struct{ slowFrames int }

func (*slowStarter) Upscale(src *image.NRGBA) (*image.NRGBA, error) { return src, nil }

func (s *slowStarter) Repeat() (time.Duration, error) {
	if s.slowFrames--; s.slowFrames >= 0 {
		return time.Second, nil
	}
	return time.Millisecond, nil
}

func TestTheWarmUpIsLeftOut(t *testing.T) {
	for _, c := range []struct {
		limit        time.Duration
		warmUp, runs int
	}{{time.Hour, 5, 50}, {0, 1, 1}} {
		r, err := NewTimer(50, c.limit).Peer(t.Context(), &slowStarter{c.warmUp}, 9)
		if err != nil || r.Runs != c.runs || r.Frame != (Spread{1, 1}) {
			t.Errorf("with a limit of %v: %+v, %v", c.limit, r, err)
		}
	}
}

func TestAnIdleGPUIsWokenFirst(t *testing.T) {
	timer := NewTimer(1, 0)
	timer.Wake = 20 * time.Millisecond
	start := time.Now()
	if _, err := timer.Peer(t.Context(), &slowStarter{}, 9); err != nil || time.Since(start) < timer.Wake {
		t.Errorf("the measurement was over after %v: %v", time.Since(start), err)
	}
	timer.lastBusy = time.Now().Add(time.Hour)
	if err := timer.wake(t.Context(), func() error { return errors.New("a busy GPU was woken") }); err != nil {
		t.Error(err)
	}
}

// faulty spoils one call of UpscaleFrame, or what Stream writes.
type faulty struct {
	*rr.Upscaler
	calls    int
	skipped  int // the call that writes nothing
	inStream bool
}

func (f *faulty) UpscaleFrame(ctx context.Context, dst, src rr.Frame) error {
	if f.calls++; f.calls == f.skipped {
		return nil
	}
	return f.Upscaler.UpscaleFrame(ctx, dst, src)
}

func (f *faulty) Stream(ctx context.Context, as rr.Format, size image.Point, read, write func(rr.Frame) error) error {
	return f.Upscaler.Stream(ctx, as, size, read, func(dst rr.Frame) error {
		if f.inStream {
			dst.Planes[0].Pix[77]++
		}
		return write(dst)
	})
}

// saved returns a model that package rr can load.
func saved(t *testing.T, network *model.Model) Model {
	t.Helper()
	m := Model{filepath.Join(t.TempDir(), "tiny.safetensors"), network}
	file, err := m.Marshal()
	if err := errors.Join(err, os.WriteFile(m.Path, file, 0o600)); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestWrongBytesGetNoTime(t *testing.T) {
	m := saved(t, model.Random(1, 2, "b"))
	u, err := rr.New(t.Context(), rr.Options{Model: m.Path, Device: "0", Kernel: "portable-f32"})
	if err != nil {
		t.Fatal(err)
	}
	defer u.Close()
	timer := NewTimer(4, time.Hour)
	for _, f := range []*faulty{{Upscaler: u, skipped: 1}, {Upscaler: u, skipped: 5}, {Upscaler: u, inStream: true}} {
		if r, err := timer.Ours(t.Context(), f, m, 9); !errors.Is(err, errWrongBytes) {
			t.Errorf("%+v gave %+v, %v", f, r, err)
		}
	}
	r, err := timer.Ours(t.Context(), &faulty{Upscaler: u}, m, 9)
	if err != nil {
		t.Fatal(err)
	}
	// 8x5 tokens of 32 bytes: a gather of 48 inputs, a block with a hidden width of 64, and a head of 48 outputs,
	// which is fused into the block.
	const macs, bytes = 40 * 32 * (48 + (9*32 + 4*32 + 2*64 + 2*64) + 48), 2*40*32 + (2+4)*16*9*4
	if r.MACs != macs || r.Bytes != bytes || r.Runs != 4 || len(r.Stages) != 2 {
		t.Errorf("want %d MACs and %d bytes in 4 runs of 2 stages: %+v", macs, bytes, r)
	}
	if min(r.Frame.Median, r.Peak.MACs, r.Peak.Bytes, r.Stream.FramesPerSecond, r.Stream.Latency.Median) <= 0 {
		t.Errorf("something was not measured: %+v", r)
	}
}

// forgetful gives the right bytes for frames without history, by dropping it from all.
type forgetful struct{ *rr.Sequence }

func (f forgetful) Upscale(ctx context.Context, dst rr.Frame, src rr.Rendered) error {
	src.Reset = true
	return f.Sequence.Upscale(ctx, dst, src)
}

func TestTemporalModelsAreTimedWithHistory(t *testing.T) {
	m := saved(t, model.RandomTemporal(1, "b"))
	s, err := rr.NewSequence(t.Context(), rr.Options{Model: m.Path, Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	timer := NewTimer(3, time.Hour)
	if r, err := timer.Temporal(t.Context(), forgetful{s}, m, 18); !errors.Is(err, errWrongBytes) {
		t.Errorf("frames without history gave %+v, %v", r, err)
	}
	r, err := timer.Temporal(t.Context(), s, m, 18)
	if err != nil || r.Runs != 3 || len(r.Stages) != 5 || r.Stages[1].Name != "warp" || r.Stages[1].Time.Median <= 0 {
		t.Errorf("want 3 runs of 5 stages, the second a warp: %+v, %v", r, err)
	}
}

func TestTablesSetTimesAgainstThePeak(t *testing.T) {
	text := table.Join(Tables([]Result{
		{
			Method: "m", Device: "D", Kernel: "k", Height: 720, Frame: Spread{2, 3},
			MACs: 1e11, Bytes: 3e8, Peak: Peak{2e14, 1e12}, Arena: 1 << 26, Hash: "abcd", Runs: 7,
		},
		{Method: "m", Device: "D", Kernel: "reference", Height: 720, Frame: Spread{30, 30}},
	})...)
	text = strings.Join(strings.Fields(text), " ")
	const want = "| m | k | 720p | 2.000 | 3.000 | 100.0 | 50 | 200 | 25% | 0.500 | 0.300 | 64.0 | 15.0 | abcd | 7 |"
	if !strings.Contains(text, want) {
		t.Errorf("%s\nlacks\n%s", text, want)
	}
}
