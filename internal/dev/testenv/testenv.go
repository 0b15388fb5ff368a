// Package testenv finds what tests need from outside the repository.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Shared returns the path of name in the folder of third-party test data that TWOFOLD_SHARED names. That data cannot be
// distributed, so the test is skipped when the variable is unset. Once it is set, a missing file is a failure.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("TWOFOLD_SHARED")
	if root == "" {
		skip(tb, "third-party pictures", "the folder that TWOFOLD_SHARED names")
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("TWOFOLD_SHARED lacks test data: %v", err)
	}
	return path
}

// Tool returns the path of a program. A missing one fails the test, so that a green run always means that the check
// was made.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		tb.Fatalf("this test needs %s, which scripts/setup.sh installs: %v", name, err)
	}
	return path
}

// Extra marks a test as one of a group that needs the tools of scripts/setup.sh --all, such as "matrix kernels". It
// runs where TWOFOLD_TESTS is "all", as in CI, and is skipped elsewhere.
func Extra(tb testing.TB, group string) {
	tb.Helper()
	if !All() {
		skip(tb, group, "the tools of scripts/setup.sh --all")
	}
}

// All reports whether the tests may count on every tool of scripts/setup.sh --all.
func All() bool { return os.Getenv("TWOFOLD_TESTS") == "all" }

// skip also adds the group to the file that TWOFOLD_SKIPPED names, so that scripts/test.sh can say what it left out.
func skip(tb testing.TB, group, needed string) {
	tb.Helper()
	if path := os.Getenv("TWOFOLD_SKIPPED"); path != "" {
		if err := appendLine(path, group); err != nil {
			tb.Fatal(err)
		}
	}
	tb.Skipf("the tests of %s need %s", group, needed)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}
