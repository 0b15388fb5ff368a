// Package testenv finds what tests need from outside the repository.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Shared returns the path of name in the folder of third-party test data that
// TWOFOLD_SHARED names. That data cannot be distributed, so the test is skipped
// when the variable is unset; once it is set, a missing file is a failure.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("TWOFOLD_SHARED")
	if root == "" {
		tb.Skip("TWOFOLD_SHARED is not set")
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("TWOFOLD_SHARED lacks test data: %v", err)
	}
	return path
}

// Tool returns the path of a program. A missing one fails the test, so that a
// green run always means that the check was made.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("this test needs %s: %v", name, err)
	}
	return path
}
