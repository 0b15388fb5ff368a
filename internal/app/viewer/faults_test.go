//go:build cgo

package viewer

import (
	"bytes"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"twofold/internal/vulkan/vk"
	"twofold/rr"
)

// failNth fails the call of a name that takes countdown below zero.
func failNth(name string, countdown *atomic.Int32, result vk.Result) func(*session) {
	fail := func(call string) vk.Result {
		if call == name && countdown.Add(-1) == -1 {
			return result
		}
		return vk.Success
	}
	return func(s *session) { s.fail.Store(&fail) }
}

// A failed wait is the worst failure: its commands go on, and validation reports any buffer that is freed under them.
func TestEachWaitMayFail(t *testing.T) {
	const call = "vkWaitForFences"
	img := noise(1, 8, 6, true)
	path, want := saved(t.TempDir(), "in.png", img), upscaled(t, "default", rr.SourceAuto, img)
	for name, device := range map[string]string{"on the network's device": "", "beside the CPU": "cpu"} {
		n := int32(0)
		for met := true; met; n++ {
			t.Run(fmt.Sprint(name, " ", n), func(t *testing.T) {
				var countdown atomic.Int32
				countdown.Store(n)
				met = false
				s := start(t, Options{Device: device}, failNth(call, &countdown, vk.DeviceLost), path)
				s.until("it shows the picture or ends", func() bool {
					return s.over() || bytes.Equal(s.centre(want.Rect.Max).Pix, want.Pix)
				})
				err := s.quit()
				met = countdown.Load() < 0
				switch {
				case device == "" && err != nil:
					t.Errorf("the next kernel did not take over: %v", err)
				case device == "cpu" && len(s.messages) > 0 && strings.Contains(s.messages[0], "using"):
					t.Errorf("the screen's failure cost the CPU its kernel: %s", s.messages[0])
				case err != nil && !strings.Contains(err.Error(), call):
					t.Errorf("the cause is missing from: %v", err)
				}
			})
		}
		if n < 4 {
			t.Errorf("%s, only %d waits were met", name, n-1)
		}
	}
}
