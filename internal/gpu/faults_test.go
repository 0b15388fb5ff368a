//go:build cgo

package gpu

import (
	"errors"
	"image"
	"strings"
	"sync"
	"testing"
	"time"

	"twofold/internal/backend"
	"twofold/internal/frame"
	"twofold/internal/model"
	"twofold/internal/vk"
)

// fault fails the call with a given number.
type fault struct {
	sync.Mutex
	countdown int
	result    vk.Result
	call      string
}

func (f *fault) fail(call string) vk.Result {
	f.Lock()
	defer f.Unlock()
	if f.countdown--; f.countdown != -1 {
		return vk.Success
	}
	f.call = call
	return f.result
}

// lifetime loads, opens, runs and closes. A back end must work again after a failed run.
func lifetime(t *testing.T, f *fault, s *sample) error {
	t.Helper()
	d, err := Load(Options{Fail: f.fail, Validate: func(message string) { t.Errorf("after a failed %s: %s", f.call, message) }})
	if err != nil {
		return classify(err)
	}
	defer func() {
		if d.Close(); d.Objects() != 0 {
			t.Errorf("a failed %s leaked %d objects", f.call, d.Objects())
		}
	}()
	b, err := d.Open(0, portable())
	if err != nil {
		return err
	}
	defer b.Close()
	if err = s.check(t.Context(), b); err != nil {
		if again := s.check(t.Context(), b); again != nil {
			t.Errorf("the run after a failed %s: %v", f.call, again)
		}
	}
	return err
}

func TestEachCallMayFail(t *testing.T) {
	s := newSample(tiny, frame.RGBA8, image.Pt(5, 3), model.Auto)
	s.Times = make([]time.Duration, len(s.Pass.Stages))
	failed := map[string]bool{}
	for n := 0; ; n++ {
		f, want := &fault{countdown: n, result: vk.OutOfDeviceMemory}, backend.ErrOutOfMemory
		if n%2 == 1 {
			f.result, want = vk.DeviceLost, backend.ErrDeviceLost
		}
		err := lifetime(t, f, s)
		// The cache only saves time, so its failure is no error.
		if err != nil || f.call != "" && f.call != "vkGetPipelineCacheData" {
			if !errors.Is(err, want) || !strings.Contains(err.Error(), f.call+": "+f.result.Error()) {
				t.Errorf("call %d, %s, failed with %v and gave: %v", n, f.call, f.result, err)
			}
		}
		if failed[f.call] = true; f.call == "" {
			break
		}
	}
	for _, call := range []string{"vkCreateInstance", "vkAllocateMemory", "vkCreateComputePipelines", "vkQueueSubmit", "vkGetQueryPoolResults"} {
		if !failed[call] {
			t.Errorf("%s was never failed", call)
		}
	}
}
