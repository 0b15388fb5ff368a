package atomicfile

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	// scratchPrefix starts the name of everything that Twofold keeps beside an output while it works.
	scratchPrefix = ".twofold-"
	// partialPrefix starts the name of every unfinished file.
	partialPrefix = scratchPrefix + "partial-"
)

// unfinished holds the names of the files that this process is writing.
var unfinished sync.Map

// family starts the name of every unfinished file for one target. It holds a hash, because the target's own name may
// already be as long as names can be.
func family(target string) string {
	sum := sha256.Sum256([]byte(filepath.Base(target)))
	return fmt.Sprintf("%s%x-", partialPrefix, sum[:8])
}

func partialName(target string) string {
	return filepath.Join(filepath.Dir(target), family(target)+rand.Text()[:8])
}

// IsScratch reports whether name is that of work in progress, such as a killed run leaves behind.
func IsScratch(name string) bool { return strings.HasPrefix(filepath.Base(name), scratchPrefix) }

// errLocked is what lock returns if another open file holds the lock.
var errLocked = errors.New("locked")

// Lock claims a file that is open for writing, until it is closed or the process dies. It does not wait, and reports
// false if someone else holds the claim. On a file system without locks, everyone gets it.
func Lock(file *os.File) bool { return !errors.Is(lock(file), errLocked) }

// createLocked creates an unfinished file. Its lock tells other runs that it is no leftover.
func createLocked(name string, mode fs.FileMode) (*os.File, error) {
	for {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, mode)
		if err != nil {
			return nil, err
		}
		// Another run may have taken it for a leftover in the moment before it was locked.
		if Lock(file) && isStillNamed(file) {
			return file, nil
		}
		_ = file.Close()
	}
}

func isStillNamed(file *os.File) bool {
	_, err := os.Stat(file.Name())
	return !errors.Is(err, fs.ErrNotExist)
}

// RemoveLeftovers removes what killed runs left while writing these targets. It is only tidying, so it reports
// nothing. Files for other targets stay even if they are not locked, since the machines of a cluster may not see each
// other's locks.
func RemoveLeftovers(targets ...string) {
	families := map[string]map[string]bool{} // by folder
	for _, target := range targets {
		target = Resolve(target)
		folder := filepath.Dir(target)
		if families[folder] == nil {
			families[folder] = map[string]bool{}
		}
		families[folder][family(target)] = true
	}
	length := len(family(""))
	for folder, wanted := range families {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); len(name) > length && wanted[name[:length]] {
				removeUnlessLive(filepath.Join(folder, name))
			}
		}
	}
}

// removeUnlessLive leaves a file that is locked, and one of which that cannot be known.
func removeUnlessLive(name string) {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if lock(file) == nil {
		closeIfWindows(file)
		_ = os.Remove(name)
	}
}

// Abandon removes the files that this process is still writing. It is for a process that is about to exit without
// waiting for its writers.
func Abandon() {
	for name := range unfinished.Range {
		_ = os.Remove(fmt.Sprint(name))
	}
}
