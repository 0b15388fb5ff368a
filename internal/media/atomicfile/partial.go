package atomicfile

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// prefix starts the name of every unfinished file.
const prefix = ".twofold-partial-"

// unfinished holds the names of the files that this process is writing.
var unfinished sync.Map

// family starts the name of every unfinished file for one target. It holds a
// hash, because the target's own name may already be as long as names can be.
func family(target string) string {
	sum := sha256.Sum256([]byte(filepath.Base(target)))
	return fmt.Sprintf("%s%x-", prefix, sum[:8])
}

func partialName(target string) string {
	return filepath.Join(filepath.Dir(target), family(target)+rand.Text()[:8])
}

// IsPartial reports whether name is that of an unfinished file, such as a
// killed run leaves behind.
func IsPartial(name string) bool {
	return strings.HasPrefix(filepath.Base(name), prefix)
}

// RemoveLeftovers removes what killed runs left while writing these targets.
// Files for other targets stay, since another process may be at work on them.
// It is only tidying, so it reports nothing.
func RemoveLeftovers(targets ...string) {
	folders := map[string]map[string]bool{}
	for _, target := range targets {
		folder := filepath.Dir(target)
		if folders[folder] == nil {
			folders[folder] = map[string]bool{}
		}
		folders[folder][family(target)] = true
	}
	length := len(family(""))
	for folder, families := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); len(name) > length && families[name[:length]] {
				_ = os.Remove(filepath.Join(folder, name))
			}
		}
	}
}

// Abandon removes the files that this process is still writing. It is for a
// process that is about to exit without waiting for its writers.
func Abandon() {
	for name := range unfinished.Range {
		_ = os.Remove(fmt.Sprint(name))
	}
}
