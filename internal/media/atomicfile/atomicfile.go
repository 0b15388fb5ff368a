// Package atomicfile makes an output appear under its name only when it is whole. The content goes to a hidden file
// beside the target, which is synced and then renamed, so a failure, a kill or a full disk leaves the old file.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write creates or replaces path with what write produces. If write fails, path stays as it was. A device or a named
// pipe is written in place.
func Write(path string, write func(io.Writer) error) error {
	return Produce(path, func(temporary string) error { return Fill(temporary, write) })
}

// Fill has write produce the content of a file that Produce has made.
func Fill(temporary string, write func(io.Writer) error) error {
	file, err := os.OpenFile(temporary, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// Produce is Write for a producer that needs a file name, such as a child process. The temporary file exists, is
// empty and has path's extension, so the producer must be willing to overwrite it.
func Produce(path string, produce func(temporary string) error) error {
	old, err := Inspect(path)
	if err != nil {
		return err
	}
	if old != nil && !old.Mode().IsRegular() {
		return produce(path) // renaming would replace the device or the pipe itself
	}
	target := Resolve(path)
	temporary := partialName(target) + filepath.Ext(path)
	unfinished.Store(temporary, nil)
	defer unfinished.Delete(temporary)
	if err := produceAndRename(temporary, target, old, produce); err != nil {
		_ = os.Remove(temporary) // it may never have been created
		return renamedError{err, strings.ReplaceAll(err.Error(), temporary, path)}
	}
	return nil
}

// Inspect returns what stands at path, or nil if nothing does. It fails where Produce could not write, so that a
// caller can find that out before the work.
func Inspect(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, isLink := os.Lstat(path); isLink == nil {
			return nil, fmt.Errorf("%s: is a link to something that does not exist", path)
		}
		return nil, nil
	case err != nil:
		return nil, err // such as a name that is too long
	case info.IsDir():
		return nil, fmt.Errorf("%s: is a folder", path)
	case info.Mode().IsRegular() && info.Mode().Perm()&0o222 == 0: // renaming would pay no heed
		return nil, fmt.Errorf("%s: is read-only", path)
	}
	return info, nil
}

// Resolve returns the absolute path, free of links, at which a file lies or would be created.
func Resolve(path string) string {
	if !filepath.IsAbs(path) && runtime.GOOS != "windows" {
		// filepath.Abs would cancel "link/.." before the link is followed, as only Windows does.
		folder, _ := os.Getwd()
		path = folder + "/" + path
	}
	resolved, err := filepath.EvalSymlinks(path)
	if folder, name := filepath.Split(path); err != nil {
		resolved = path
		if parent := strings.TrimRight(filepath.ToSlash(folder), "/"); len(parent) > len(filepath.VolumeName(path)) {
			resolved = filepath.Join(Resolve(parent), name)
		}
	}
	resolved, _ = filepath.Abs(resolved)
	return resolved
}

// produceAndRename gets the content onto the disk, with the permissions of the file that it replaces, if any.
func produceAndRename(temporary, target string, old fs.FileInfo, produce func(string) error) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm() | 0o600
	}
	file, err := createLocked(temporary, mode)
	if err != nil {
		return err
	}
	defer file.Close() // only then is the lock released
	if err := produce(temporary); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if old != nil {
		_ = os.Chmod(temporary, old.Mode().Perm()) // some file systems keep no permissions
	}
	closeIfWindows(file)
	return os.Rename(temporary, target)
}

// closeIfWindows comes before a file is renamed or removed, which Windows refuses while it is open.
func closeIfWindows(file *os.File) {
	if runtime.GOOS == "windows" {
		_ = file.Close()
	}
}

// renamedError words an error with the name that the user knows.
type renamedError struct {
	error
	text string
}

func (e renamedError) Error() string { return e.text }
func (e renamedError) Unwrap() error { return e.error }
