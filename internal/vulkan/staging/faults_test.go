//go:build cgo

package staging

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
	"twofold/internal/vulkan/program"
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
	f.countdown--
	if f.countdown != -1 {
		return vk.Success
	}
	f.call = call
	return f.result
}

// failEach fails each call of an attempt in turn, and expects every call in mustMeet among them.
func failEach(t *testing.T, f *fault, attempt func() error, mustMeet ...string) {
	t.Helper()
	failed := map[string]bool{}
	for n := 0; !failed[""]; n++ { // until the attempt has fewer calls than n
		f.countdown = n
		f.call = ""
		f.result = vk.OutOfDeviceMemory
		want := backend.ErrOutOfMemory
		if n%2 == 1 {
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

// A lost device stays lost, so each attempt opens its own.
func TestEachCallMayFail(t *testing.T) {
	var f fault
	s := newSample(tiny, frame.RGBA8, image.Pt(5, 3), model.Auto)
	s.Times = make([]time.Duration, len(s.Pass.Stages))
	use := func(d *program.Driver) error {
		device, err := d.Device(0)
		if err != nil {
			return Classify(err)
		}
		b, err := Open(t.Context(), device, plainest, tiny, 0)
		if err != nil {
			return err
		}
		defer b.Close()
		if err := s.check(t.Context(), b); err != nil {
			if !device.Lost() && s.check(t.Context(), b) != nil {
				t.Errorf("the back end stayed broken after a failed %s", f.call)
			}
			return err
		}
		b.pace.allowed = 0
		return s.check(t.Context(), b)
	}
	failEach(t, &f, func() error {
		validate := func(message string) { t.Errorf("after a failed %s: %s", f.call, message) }
		d, err := program.Load(program.Options{Options: vk.Options{Fail: f.fail, Validate: validate}})
		if err != nil {
			return Classify(err)
		}
		if err = use(d); err != nil && use(d) != nil {
			t.Errorf("the driver stayed broken after a failed %s", f.call)
		}
		d.Close()
		if d.Objects() != 0 {
			t.Errorf("a failed %s leaked %d objects", f.call, d.Objects())
		}
		return err
	}, "vkCreateInstance", "vkCreateDevice", "vkCreateComputePipelines", "vkAllocateMemory", "vkQueueSubmit",
		"vkWaitForFences", "vkGetQueryPoolResults")
}
