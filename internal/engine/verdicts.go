package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"twofold/internal/media/atomicfile"
)

// Verdicts are kept in the user's cache folder, one a line, the latest last. The file only saves time, so nothing that
// goes wrong with it is an error: a line that is damaged matches no key.
const (
	passed = "passed"
	failed = "failed"

	maxVerdictBytes = 64 << 10
)

// storing keeps devices that are checked at once from losing each other's lines.
var storing sync.Mutex

// thisBuild changes whenever the program does, and with it any shader, weight layout or compiler.
var thisBuild = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return rand.Text() // no stored verdict is known to apply
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
})

func verdictPrefix(key string) string { return fmt.Sprintf("%x ", sha256.Sum256([]byte(key))) }

func readVerdicts() (path string, lines []string) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", nil
	}
	path = filepath.Join(folder, "twofold", "verdicts")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxVerdictBytes {
		return path, nil // a full file starts afresh
	}
	text, _ := os.ReadFile(path)
	return path, strings.Split(string(text), "\n")
}

// loadVerdict returns passed, failed or, if the check has yet to be made, anything else.
func loadVerdict(key string) string {
	_, lines := readVerdicts()
	prefix := verdictPrefix(key)
	for _, line := range lines {
		if verdict, ok := strings.CutPrefix(line, prefix); ok {
			return verdict
		}
	}
	return ""
}

func storeVerdict(key, verdict string) {
	storing.Lock()
	defer storing.Unlock()
	path, lines := readVerdicts()
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	prefix := verdictPrefix(key)
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" || strings.HasPrefix(line, prefix) })
	_ = atomicfile.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(append(lines, prefix+verdict), "\n"))
		return err
	})
}
