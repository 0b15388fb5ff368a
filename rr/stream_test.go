package rr

import (
	"context"
	"errors"
	"image"
	"io"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// frames returns a reader of numbered frames that ends with an error, and its count.
func frames(n int, end error) (func(Frame) error, *atomic.Int64) {
	count := new(atomic.Int64)
	return func(f Frame) error {
		if count.Load() == int64(n) {
			return end
		}
		f.Planes[0].Pix[0] = byte(count.Add(1))
		return nil
	}, count
}

func TestAStreamOverSeveralDevicesKeepsItsOrder(t *testing.T) {
	one, several := open(t, Options{}), open(t, Options{Device: "cpu,cpu,cpu"})
	for _, format := range []Format{rgba8, {Layout: YCbCr420, Depth: 8}} {
		size := image.Pt(19, 7)
		fill := func(f Frame, n int) {
			for _, plane := range f.Planes {
				noise(plane.Pix, n)
			}
		}
		read, written := 0, 0
		src, want := NewFrame(format, size), NewFrame(format, size.Mul(2))
		err := several.Stream(t.Context(), format, size, func(f Frame) error {
			if read++; read > 60 {
				return io.EOF
			}
			fill(f, read)
			return nil
		}, func(f Frame) error {
			written++
			fill(src, written)
			if must(0, one.UpscaleFrame(t.Context(), want, src)); !reflect.DeepEqual(f, want) {
				t.Errorf("frame %d in %+v is wrong", written, format)
			}
			return nil
		})
		if err != nil || written != 60 {
			t.Errorf("%v after %d frames", err, written)
		}
	}
}

func TestAStreamEndsWithItsFirstError(t *testing.T) {
	u, failure := open(t, Options{ModelData: tame}), errors.New("failure")
	cutOff := errors.Join(io.EOF)
	for name, c := range map[string]struct {
		frames  int
		end     error
		atFifth func(cancel func()) error
		want    error
		written int // or -1 if that is open
	}{
		"no frames":     {0, io.EOF, nil, nil, 0},
		"a read":        {3, failure, nil, failure, 3},
		"a wrapped EOF": {3, cutOff, nil, cutOff, 3},
		"a write":       {1000, io.EOF, func(func()) error { return failure }, failure, 5},
		"the context":   {1000, io.EOF, func(cancel func()) error { cancel(); return nil }, context.Canceled, -1},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		read, count := frames(c.frames, c.end)
		written := 0
		err := u.Stream(ctx, rgba8, image.Pt(4, 4), read, func(Frame) error {
			if written++; written == 5 {
				return c.atFifth(cancel)
			}
			return nil
		})
		if cancel(); !errors.Is(err, c.want) || c.written >= 0 && written != c.written || count.Load() > 20 {
			t.Errorf("%s: %v after %d frames read and %d written", name, err, count.Load(), written)
		}
	}
}

func TestALongStreamAllocatesNothingAndWaitsForItsWriter(t *testing.T) {
	const length, warm = 20_000, 1000
	goroutines := runtime.NumGoroutine()
	u := open(t, Options{ModelData: tame})
	read, count := frames(length, io.EOF)
	var before, after runtime.MemStats
	var written, ahead int64
	must(0, u.Stream(t.Context(), rgba8, image.Pt(2, 2), read, func(Frame) error {
		switch written++; written {
		case warm / 2:
			time.Sleep(20 * time.Millisecond)
		case warm:
			runtime.ReadMemStats(&before)
		case length:
			runtime.ReadMemStats(&after)
		}
		ahead = max(ahead, count.Load()-written)
		return nil
	}))
	// The runtime allocates now and then, for a new thread or a waiting goroutine.
	if n := after.Mallocs - before.Mallocs; written != length || n > length/100 || ahead > 4 {
		t.Errorf("%d frames made %d allocations, and reading was %d ahead", written, n, ahead)
	}
	u.Close()
	for wait := time.Millisecond; runtime.NumGoroutine() > goroutines; wait *= 2 {
		if time.Sleep(wait); wait > 5*time.Second {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), goroutines)
		}
	}
}

func TestAPanicInEitherFunctionReachesTheCaller(t *testing.T) {
	u := must(New(t.Context(), Options{ModelData: tame, Device: "cpu"}))
	defer u.Close()
	fine := func(Frame) error { return nil }
	broken := func(Frame) error { panic("broken") }
	for name, functions := range map[string][2]func(Frame) error{"read": {broken, fine}, "write": {fine, broken}} {
		func() {
			defer func() {
				if got := recover(); got != "broken" {
					t.Errorf("%s: the caller recovered %v", name, got)
				}
			}()
			_ = u.Stream(t.Context(), Format{Depth: 8}, image.Pt(4, 4), functions[0], functions[1])
		}()
	}
}
