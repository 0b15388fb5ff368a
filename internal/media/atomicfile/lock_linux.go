package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// setOpenFileLock is F_OFD_SETLK, whose locks belong to the open file and not to the process.
const setOpenFileLock = 37

// lock takes one byte far past the file's end. On an SMB share, a lock on the content would shut out the producer,
// which opens the file again.
func lock(file *os.File) error {
	place := syscall.Flock_t{Type: syscall.F_WRLCK, Start: 1 << 62, Len: 1}
	err := syscall.FcntlFlock(file.Fd(), setOpenFileLock, &place)
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		return errLocked
	}
	return err
}
