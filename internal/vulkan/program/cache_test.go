package program

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCacheSurvivesDamage(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "twofold", "cache"), []byte("pipelines")
	reload := func() []byte { return (&diskCache{path: path}).load() }
	(&diskCache{path: path}).save(data)
	file, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(reload(), data) {
		t.Fatalf("%v, and %q came back", err, reload())
	}
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, file[:i]} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			cache := &diskCache{path: path}
			if got := cache.load(); len(got) > 0 {
				t.Errorf("%q was read as %q", damaged, got)
			}
			cache.save(data)
			if !bytes.Equal(reload(), data) {
				t.Errorf("%q was not rebuilt", damaged)
			}
		}
	}
}

func TestCacheWithNowhereToGo(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("file", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	blocked, _ := filepath.Abs("file") // no folder can be made under a file, even by root
	for _, home := range []string{"", blocked} {
		for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
			t.Setenv(name, home)
		}
		openCache("name").save([]byte("pipelines"))
		if entries, _ := os.ReadDir("."); len(entries) != 1 || openCache("name").load() != nil {
			t.Errorf("with the home %q, something was written: %v", home, entries)
		}
	}
}
