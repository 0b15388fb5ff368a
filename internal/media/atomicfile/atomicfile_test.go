package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func text(content string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, writeErr := io.WriteString(w, content)
		return errors.Join(writeErr, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// holds checks path's content and the number of files in its folder.
func holds(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != want || len(entries) != files {
		t.Errorf("got %q among %v, want %q among %d files", got, entries, want, files)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.png")
	must(t, Write(path, text("old", nil)))
	if err := Write(path, text("half", syscall.ENOSPC)); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want the writer's error", err)
	}
	holds(t, path, "old", 1)
}

func TestProducerWorksUnderAnotherName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.mp4")
	must(t, Write(path, text("old", nil)))
	must(t, Produce(path, func(temporary string) error {
		if !IsScratch(temporary) || filepath.Ext(temporary) != ".mp4" {
			t.Errorf("temporary name %s", temporary)
		}
		must(t, os.WriteFile(temporary, []byte("new"), 0o600))
		holds(t, path, "old", 2)
		return nil
	}))
	holds(t, path, "new", 1)
}

func TestLinkAndPermissionsSurvive(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o640))
	must(t, os.Chmod(target, 0o640)) // whatever the umask
	must(t, os.Symlink(target, link))
	must(t, Write(link, text("new", nil)))
	holds(t, target, "new", 2)
	info, err := os.Stat(target)
	must(t, err)
	if info.Mode().Perm() != 0o640 {
		t.Errorf("mode %v, want 0640", info.Mode())
	}
	must(t, os.Chmod(target, 0o440))
	if err := Write(link, text("newer", nil)); err == nil {
		t.Error("a read-only file was replaced")
	}
	holds(t, target, "new", 2)
}

func TestErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out.png")
	err := Write(path, text("new", nil))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want a missing folder under the name %s", err, path)
	}
}

func TestLeftoversOfOtherTargetsStay(t *testing.T) {
	dir := t.TempDir()
	mine, theirs := filepath.Join(dir, "a.png"), partialName(filepath.Join(dir, "b.png"))
	must(t, os.WriteFile(partialName(mine), nil, 0o600))
	must(t, os.WriteFile(theirs, []byte("in work"), 0o600))
	RemoveLeftovers(mine)
	holds(t, theirs, "in work", 1)
}

func TestAbandon(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.png")
	must(t, Write(path, text("old", nil)))
	err := Produce(path, func(string) error {
		Abandon()
		holds(t, path, "old", 1)
		return nil
	})
	if err == nil {
		t.Error("an abandoned file was reported as written")
	}
}

func TestLivePartialFileIsNoLeftover(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.png")
	must(t, Produce(path, func(temporary string) error {
		must(t, os.WriteFile(temporary, []byte("in work"), 0o600))
		RemoveLeftovers(path)
		return nil
	}))
	holds(t, path, "in work", 1)
}

func TestDanglingLinkStays(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("nowhere", link))
	err := Write(link, text("new", nil))
	if target, _ := os.Readlink(link); err == nil || target != "nowhere" {
		t.Errorf("the link now leads to %q, and the error is %v", target, err)
	}
}

func TestResolveFollowsLinksAsTheSystemDoes(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(root)
	must(t, os.MkdirAll("far/away", 0o700))
	must(t, os.Symlink("far/away", "link"))
	for path, want := range map[string]string{
		"new.png":          "new.png",
		"link/new/new.png": "far/away/new/new.png",
		"link/../new.png":  "far/new.png",
	} {
		if got := Resolve(path); got != filepath.Join(root, want) {
			t.Errorf("%s lies at %s, want %s", path, got, want)
		}
	}
}
