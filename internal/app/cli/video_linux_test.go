package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
)

// commandLines returns those of the processes that work in the current folder.
func commandLines(t *testing.T) (lines []string) {
	t.Helper()
	here, _ := os.Readlink("/proc/self/cwd")
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if folder, _ := os.Readlink(link); folder == here {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			lines = append(lines, string(line))
		}
	}
	return lines
}

func TestVideoThatIsStoppedLeavesNoFileAndNoChild(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, []byte("old"), "out/a.mp4")
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=320x240:d=2 -preset ultrafast a.mp4")
	stopped(t, syscall.SIGTERM, "a.mp4 out/a.mp4 --force")
	finish(t, process(t, "ulimit -f 20", "a.mp4 out/a.mp4 -s 1 --force")).check(t, exitFailure, "ffmpeg")
	expect(t, exitFailure, "a.mp4 /dev/full -f y4m", "no space left")
	expectFiles(t, "out", "a.mp4")
	if string(imagetest.ReadFile(t, "out/a.mp4")) != "old" {
		t.Error("the old output changed")
	}
	if left := commandLines(t); len(left) != 1 {
		t.Errorf("want this test alone, got %q", left)
	}
}

func TestVideoProgressShowsRateAndTimeLeft(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, noisyClip(t, "W8 H8", 5), "a.y4m")
	file, screen := terminal(t)
	Run(t.Context(), slices.Concat(cheap, []string{"a.y4m", "b.y4m"}), file, file, file)
	got := screen()
	if !strings.Contains(got, "1/5") || !strings.Contains(got, "a second") || !strings.Contains(got, "s left") {
		t.Errorf("it showed %q", got)
	}
}
