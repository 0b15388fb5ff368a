//go:build cgo

package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
)

// quickKernel is the one that a software device compiles soonest.
const quickKernel = " --kernel portable-f32"

func TestDevicesGiveTheSameFiles(t *testing.T) {
	names := []string{"a.png", "b.png", "c.png", "d.png"}
	scratch(t)
	for i, name := range names {
		save(t, "in/"+name, imagetest.Gradient(9+i, 7, 30))
	}
	expect(t, exitOK, "in cpu")
	for _, devices := range []string{"0,0" + quickKernel, "cpu,cpu", "all"} {
		expect(t, exitOK, "in out --force -g "+devices, "4 written")
		for _, name := range names {
			expectSameFiles(t, "out/"+name, "cpu/"+name)
		}
	}
	expect(t, exitFailure, "in none -g cpu,99", "99")
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	scratch(t, "a.png")
	expect(t, exitOK, "a.png want.png -g 0"+quickKernel)
	var damaged []string
	cache := filepath.Join(os.Getenv("XDG_CACHE_HOME"), "twofold")
	err := filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		damaged = append(damaged, path)
		return os.WriteFile(path, []byte("junk"), 0o600)
	})
	if err != nil || damaged == nil {
		t.Fatalf("no cache to damage: %v", err)
	}
	if got := expect(t, exitOK, "a.png b.png -g 0"+quickKernel); got.stderr != "" {
		t.Errorf("it said %q", got.stderr)
	}
	expectSameFiles(t, "b.png", "want.png")
	// Other tests' entries stay as they are.
	isJunk := func(path string) bool { return string(imagetest.ReadFile(t, path)) == "junk" }
	rebuilt := slices.DeleteFunc(damaged, isJunk)
	if len(rebuilt) < 2 {
		t.Errorf("want the verdict and the pipelines rebuilt, got %q", rebuilt)
	}
}
