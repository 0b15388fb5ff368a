//go:build cgo

package cli

import "testing"

func TestDevicesGiveTheSameVideoInOrder(t *testing.T) {
	stream := noisyClip(t, "W37 H19 C420mpeg2", 12)
	want := through(t, stream, "")
	for _, flags := range []string{"-g 0", "-g 0 -t 16", "-g 0,cpu"} {
		if through(t, stream, flags) != want {
			t.Errorf("the bytes differ with %s", flags)
		}
	}
}
