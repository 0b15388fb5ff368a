package video

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// Widen gives a pipe a buffer of 1 MiB, the most that Linux allows any user. With the usual 64 KiB, the two ends take
// turns a hundred times a frame. Anything but a pipe is left alone.
func Widen(stream any) {
	if file, ok := stream.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // only a matter of speed
		}
	}
}
