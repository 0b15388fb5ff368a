// Package atomicfile makes an output appear under its name only when it is
// whole. The content goes to a hidden file beside the target, which is synced
// and then renamed, so a failure, a kill or a full disk leaves the old file.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write creates or replaces path with what write produces. If write fails,
// path stays as it was. A device or a named pipe is written in place.
func Write(path string, write func(io.Writer) error) error {
	return Produce(path, func(temporary string) error {
		file, err := os.OpenFile(temporary, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	})
}

// Produce is Write for a producer that needs a file name, such as a child
// process. The temporary file exists, is empty and has path's extension, so the
// producer must be willing to overwrite it.
func Produce(path string, produce func(temporary string) error) error {
	target := path
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err // such as a name that is too long, which would otherwise show only after the work
	}
	if err == nil {
		if old.IsDir() {
			return fmt.Errorf("%s: is a folder", path)
		}
		if !old.Mode().IsRegular() {
			return produce(path) // renaming would replace the device or the pipe itself
		}
		if old.Mode().Perm()&0o222 == 0 { // renaming would pay no heed
			return fmt.Errorf("%s: is read-only", path)
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	temporary := partialName(target) + filepath.Ext(path)
	unfinished.Store(temporary, nil)
	defer unfinished.Delete(temporary)
	if err := fill(temporary, old, produce); err != nil {
		return discard(err, temporary, path)
	}
	if err := os.Rename(temporary, target); err != nil {
		return discard(err, temporary, path)
	}
	return nil
}

// fill creates the temporary file, has it produced and gets it onto the disk
// with the permissions of the file that it replaces, if any.
func fill(temporary string, old fs.FileInfo, produce func(string) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm() | 0o600
	}
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = produce(temporary); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil || old == nil {
		return err
	}
	_ = os.Chmod(temporary, old.Mode().Perm()) // some file systems keep no permissions
	return nil
}

// discard removes the temporary file and words err with the name that the
// user knows.
func discard(err error, temporary, path string) error {
	_ = os.Remove(temporary) // it may never have been created
	return renamedError{err, strings.ReplaceAll(err.Error(), temporary, path)}
}

type renamedError struct {
	error
	text string
}

func (e renamedError) Error() string { return e.text }
func (e renamedError) Unwrap() error { return e.error }
