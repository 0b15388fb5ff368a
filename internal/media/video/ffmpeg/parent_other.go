//go:build !linux

package ffmpeg

import "os/exec"

// dieWithParent does nothing. A process that we leave behind ends when it finds its pipes closed.
func dieWithParent(*exec.Cmd) {}
