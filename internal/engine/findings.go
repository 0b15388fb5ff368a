package engine

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"twofold/internal/media/atomicfile"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
)

// Findings about a variant on a device, which are its verdicts and its speed, are kept in the user's cache folder: one
// a line, after a hash of its key. The file only saves time, so nothing that goes wrong with it is an error. A line
// that is damaged matches no key.
const maxFindingsBytes = 256 << 10

// storing keeps devices that are checked at once from losing each other's lines.
var storing sync.Mutex

// thisBuild changes with our shaders, our version and the compiler. It does not go by the running program's file,
// which is someone else's when we are a library.
var thisBuild = sync.OnceValue(func() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("%s %x", kernels.Fingerprint(), sha256.Sum256(fmt.Append(nil, info)))
})

// findingKey names all that decides which code runs for a model. Its weights do not.
func findingKey(v Variant, m *model.Model) string {
	return fmt.Sprint(v.Name, v.hardware, thisBuild(), m.Format, m.Token, m.Temporal, m.Shapes())
}

func linePrefix(key string) string { return fmt.Sprintf("%x ", sha256.Sum256([]byte(key))) }

func readFindings() (path string, lines []string) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", nil
	}
	path = filepath.Join(folder, "twofold", "verdicts")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFindingsBytes {
		return path, nil // a full file starts afresh
	}
	text, _ := os.ReadFile(path)
	lines = strings.Split(string(text), "\n")
	return path, lines[:len(lines)-1] // What follows the last line end was cut off.
}

// loadFinding returns what was stored under a key, or nothing.
func loadFinding(key string) string {
	_, lines := readFindings()
	prefix := linePrefix(key)
	for _, line := range lines {
		if finding, ok := strings.CutPrefix(line, prefix); ok {
			return finding
		}
	}
	return ""
}

func storeFinding(key, finding string) {
	storing.Lock()
	defer storing.Unlock()
	path, lines := readFindings()
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	prefix := linePrefix(key)
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" || strings.HasPrefix(line, prefix) })
	lines = append(lines, prefix+finding)
	_ = atomicfile.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
		return err
	})
}
