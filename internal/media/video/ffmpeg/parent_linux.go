package ffmpeg

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a process from working on after we were killed.
func dieWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
