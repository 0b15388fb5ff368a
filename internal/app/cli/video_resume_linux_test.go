package cli

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/video"
)

// saveInterval is the variable by which a test makes the command store its work more often.
const saveInterval = "TWOFOLD_TEST_SAVE_INTERVAL"

func init() {
	if interval, err := time.ParseDuration(os.Getenv(saveInterval)); err == nil {
		video.SaveInterval = interval
	}
}

// storedProgress returns what a job has stored in the folder out, or nil.
func storedProgress() []byte {
	names, _ := filepath.Glob("out/.twofold-resume-*/progress")
	if len(names) == 0 {
		return nil
	}
	content, _ := os.ReadFile(names[0])
	return content
}

// interrupt runs a slow job until it has stored some more of its work, and signals it a little later.
func interrupt(t *testing.T, args []string, later time.Duration, signal syscall.Signal) (said string) {
	t.Helper()
	before := storedProgress()
	command := process(t, "export "+saveInterval+"=20ms", "--kernel reference")
	command.Args = append(command.Args, args...)
	var messages strings.Builder
	command.Stderr = &messages
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	deadline := time.Now().Add(time.Minute)
	for time.Now().Before(deadline) && (storedProgress() == nil || bytes.Equal(storedProgress(), before)) {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(later)
	_ = command.Process.Signal(signal)
	if err := command.Wait(); err == nil || time.Now().After(deadline) {
		t.Fatalf("it stored nothing, or was not interrupted (%v): %s", err, &messages)
	}
	return messages.String()
}

func TestVideoKilledFiveTimesEqualsAnUnbrokenOne(t *testing.T) {
	street(t)
	mixedClip(t, "in.ts")
	imagetest.WriteFile(t, nil, "out/other")
	job := func(out string) []string {
		return []string{"in.ts", out, "--start", "0.9", "--encode", "-c:v libx264 -qp 0"}
	}
	piped(t, nil, job("unbroken.mp4")...).check(t, exitOK)

	random := rand.New(rand.NewPCG(5, 5))
	for kill := range 5 {
		later := time.Duration(random.Int64N(int64(150 * time.Millisecond)))
		said := interrupt(t, job("out/a.mp4"), later, syscall.SIGKILL)
		if _, err := os.Stat("out/a.mp4"); err == nil || strings.Contains(said, "resuming") != (kill > 0) {
			t.Fatalf("the output is there (%v), or run %d said %q", err, kill, said)
		}
	}
	piped(t, nil, job("out/a.mp4")...).check(t, exitOK, "resuming")
	if decoded(t, "out/a.mp4") != decoded(t, "unbroken.mp4") {
		t.Error("its frames, times or sound differ")
	}
	expectFiles(t, "out", "a.mp4", "other")
	if left, _ := filepath.Glob("out/.*"); left != nil {
		t.Errorf("%v is left", left)
	}
}

func TestVideoNeverResumesStaleWork(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, nil, "out/other")
	stream := noisyClip(t, "W64 H64", 600)
	changed := bytes.Clone(stream)
	changed[100]++
	for name, c := range map[string]struct {
		input   []byte
		flags   string
		resumes bool
	}{
		"the same":        {stream, "", true},
		"another input":   {changed, "", false},
		"another setting": {stream, "--source render", false},
	} {
		imagetest.WriteFile(t, stream, "in.y4m")
		said := interrupt(t, []string{"in.y4m", "out/a.y4m"}, 0, syscall.SIGINT)
		if !strings.Contains(said, "the same command goes on") {
			t.Errorf("it said %q", said)
		}
		imagetest.WriteFile(t, c.input, "in.y4m")
		said = expect(t, exitOK, "in.y4m out/a.y4m "+c.flags).stderr
		if strings.Contains(said, "resuming") != c.resumes {
			t.Errorf("with %s it said %q", name, said)
		}
		if string(imagetest.ReadFile(t, "out/a.y4m")) != through(t, c.input, c.flags) {
			t.Errorf("with %s the bytes differ", name)
		}
		expectFiles(t, "out", "a.y4m", "other")
	}
}

func TestVideoNamesAnOldFFmpegAsTheCause(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"in.mp4")
	const old = "#!/bin/sh\necho ffmpeg version 4.4.2\necho 'libavformat    58. 76.100 / 58. 76.100'\n"
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ffmpeg"), []byte(old), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	expect(t, exitFailure, "in.mp4 out.mp4", "ffmpeg 4.4.2 is too old")
	piped(t, noisyClip(t, "W8 H8", 1), "-", "out.mp4").check(t, exitFailure, "ffmpeg 4.4.2 is too old")
}
