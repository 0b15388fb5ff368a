package atomicfile

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

var lockFileEx = syscall.NewLazyDLL("kernel32.dll").NewProc("LockFileEx")

const (
	failImmediately = 1                 // LOCKFILE_FAIL_IMMEDIATELY
	exclusive       = 2                 // LOCKFILE_EXCLUSIVE_LOCK
	lockViolation   = syscall.Errno(33) // ERROR_LOCK_VIOLATION
)

// lock takes one byte far past the file's end. A lock on the content would shut out the producer, which opens the
// file again.
func lock(file *os.File) error {
	place := &syscall.Overlapped{OffsetHigh: 1 << 30}
	locked, _, err := lockFileEx.Call(file.Fd(), exclusive|failImmediately, 0, 1, 0, uintptr(unsafe.Pointer(place)))
	if locked != 0 {
		return nil
	}
	if errors.Is(err, lockViolation) {
		return errLocked
	}
	return err
}
