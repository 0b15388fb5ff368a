package testenv

import (
	"log"
	"os"
	"path/filepath"
	"testing"
)

// Main runs a package's tests with an empty cache folder, so that no stored verdict or pipeline can decide a test.
// Mesa keeps its usual one: lavapipe takes seconds for each shader, and the packages can share that work.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "twofold")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	settings := map[string]string{"XDG_CACHE_HOME": folder, "LocalAppData": folder}
	if usual, err := os.UserCacheDir(); err == nil && os.Getenv("MESA_SHADER_CACHE_DIR") == "" {
		settings["MESA_SHADER_CACHE_DIR"] = filepath.Join(usual, "twofold-tests")
	}
	for name, value := range settings {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
