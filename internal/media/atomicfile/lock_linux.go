package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes one byte far past the file's end. On an SMB share, a lock on the content would shut out the producer,
// which opens the file again.
func lock(file *os.File) error {
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Start: 1 << 62, Len: 1})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return errLocked
	}
	return err
}
