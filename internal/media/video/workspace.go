package video

import (
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"twofold/internal/media/atomicfile"
)

// SaveInterval is how much work a job does before it stores where it is. Tests shorten it.
var SaveInterval = 20 * time.Second

// The files of a workspace that are not pieces of the output.
const (
	lockFile     = "lock"
	keyFile      = "key"
	surveyFile   = "survey"
	progressFile = "progress"
)

// workspace is a hidden folder beside the output, with a job's scratch files and with what a later run needs to go on
// from where this one stops. The zero value has no folder until one is asked for, and stores nothing.
type workspace struct {
	folder string
	lock   *os.File
	// key identifies the input and all settings; nil if the job cannot be resumed. It may have to read the whole input,
	// so a short job never calls it.
	key      func() (string, error)
	holdsKey bool // and so the folder is worth keeping

	mutex    sync.Mutex // for the next two: frames are read while others are written and saved
	saving   bool
	lastSave time.Time
}

// openWorkspace takes over the folder for an output. It empties one that was left by another input or other settings.
func openWorkspace(output string, key func() (string, error)) (*workspace, error) {
	parent, name := filepath.Split(atomicfile.Resolve(output))
	sum := sha256.Sum256([]byte(name)) // the name itself may be as long as names can be
	w := &workspace{folder: fmt.Sprintf("%s.twofold-resume-%x", parent, sum[:8]), key: key, lastSave: time.Now()}
	err := os.Mkdir(w.folder, 0o700)
	if err == nil || errors.Is(err, fs.ErrExist) {
		w.lock, err = os.OpenFile(w.path(lockFile), os.O_WRONLY|os.O_CREATE, 0o600)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", output, cause.Err)
	}
	if !atomicfile.Lock(w.lock) {
		_ = w.lock.Close()
		return nil, fmt.Errorf("another run is writing %s", output)
	}
	if stored, err := os.ReadFile(w.path(keyFile)); err == nil && key != nil {
		current, err := key()
		if err != nil {
			_ = w.lock.Close()
			return nil, err
		}
		w.holdsKey = current == string(stored)
	}
	if !w.holdsKey {
		_ = os.Remove(w.path(keyFile)) // first, so that it never stands beside part of its files
		w.keepOnly(func(string) bool { return false })
	}
	return w, nil
}

func (w *workspace) path(name string) string { return filepath.Join(w.folder, name) }

// scratchFolder returns the folder. An output that is no file gets a temporary one.
func (w *workspace) scratchFolder() (folder string, err error) {
	if w.folder == "" {
		w.folder, err = os.MkdirTemp("", "twofold-")
	}
	return w.folder, err
}

// keepOnly removes all files but the workspace's own and the wanted ones.
func (w *workspace) keepOnly(wanted func(name string) bool) {
	entries, _ := os.ReadDir(w.folder)
	for _, entry := range entries {
		name := entry.Name()
		isOwn := name == lockFile || w.holdsKey && (name == keyFile || name == surveyFile || name == progressFile)
		if !isOwn && !wanted(name) {
			_ = os.Remove(w.path(name)) // it would only take up room
		}
	}
}

// load fills value from a file that save has written, if there is one.
func (w *workspace) load(name string, value any) bool {
	if !w.holdsKey {
		return false
	}
	file, err := os.Open(w.path(name))
	if err != nil {
		return false
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(value) == nil
}

// isDue reports whether it is time to save. It then says no until that has been done, and an interval has passed.
func (w *workspace) isDue() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.key == nil || w.saving || time.Since(w.lastSave) < SaveInterval {
		return false
	}
	w.saving = true
	return true
}

func (w *workspace) save(name string, value any) error {
	defer func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.saving, w.lastSave = false, time.Now()
	}()
	if !w.holdsKey {
		key, err := w.key()
		if err == nil {
			err = atomicfile.Write(w.path(keyFile), func(file io.Writer) error {
				_, err := io.WriteString(file, key)
				return err
			})
		}
		if err != nil {
			return err
		}
		w.holdsKey = true
	}
	return atomicfile.Write(w.path(name), func(file io.Writer) error { return gob.NewEncoder(file).Encode(value) })
}

// close removes the folder, unless the job is unfinished and has stored some work. It reports whether that is so.
func (w *workspace) close(finished bool) (kept bool) {
	kept = w.holdsKey && !finished
	if w.folder != "" && !kept {
		w.holdsKey = false
		_ = os.Remove(w.path(keyFile))
		w.keepOnly(func(string) bool { return false })
	}
	_ = w.lock.Close() // before its removal, for Windows
	if w.folder != "" && !kept {
		_ = os.Remove(w.path(lockFile))
		_ = os.Remove(w.folder)
	}
	return kept
}
