//go:build cgo

package gpu

import (
	"errors"
	"image"
	"strings"
	"sync"
	"testing"
	"time"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/vk"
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

// failEach fails each call of an attempt in turn, and expects every call in mustMeet among them.
func failEach(t *testing.T, f *fault, attempt func() error, mustMeet ...string) {
	t.Helper()
	failed := map[string]bool{}
	for n := 0; !failed[""]; n++ {
		want := backend.ErrOutOfMemory
		if f.countdown, f.call, f.result = n, "", vk.OutOfDeviceMemory; n%2 == 1 {
			f.result, want = vk.DeviceLost, backend.ErrDeviceLost
		}
		err := attempt()
		// The cache only saves time, so its failure is no error.
		if err != nil || f.call != "" && f.call != "vkGetPipelineCacheData" {
			if !errors.Is(err, want) || !strings.Contains(err.Error(), f.call+": "+f.result.Error()) {
				t.Errorf("call %d, %s, failed with %v and gave: %v", n, f.call, f.result, err)
			}
		}
		failed[f.call] = true
	}
	for _, call := range mustMeet {
		if !failed[call] {
			t.Errorf("%s was never failed", call)
		}
	}
}

func TestEachCallOfTheStartMayFail(t *testing.T) {
	var f fault
	failEach(t, &f, func() error {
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
		if err = b.CheckSums(t.Context()); err != nil && b.CheckSums(t.Context()) != nil {
			t.Errorf("the check after a failed %s failed too", f.call)
		}
		return err
	}, "vkCreateInstance", "vkCreateDevice", "vkCreateComputePipelines")
}

func TestEachCallOfARunMayFail(t *testing.T) {
	f := fault{countdown: -1}
	b := open(t, load(t, Options{Fail: f.fail}))
	s := newSample(tiny, frame.RGBA8, image.Pt(5, 3), model.Auto)
	s.Times = make([]time.Duration, len(s.Pass.Stages))
	must(0, s.check(t.Context(), b))
	failEach(t, &f, func() error {
		b.idle[0].free()
		clear(b.programs.weights)
		err := s.check(t.Context(), b)
		if err != nil {
			if again := s.check(t.Context(), b); again != nil {
				t.Errorf("the run after a failed %s: %v", f.call, again)
			}
		}
		return err
	}, "vkAllocateMemory", "vkQueueSubmit", "vkWaitForFences", "vkGetQueryPoolResults")
}
