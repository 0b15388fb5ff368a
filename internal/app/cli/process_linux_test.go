package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"twofold/internal/media/imagefile/imagetest"
)

// process returns the command as a process of its own, started by a shell
// that first runs setUp.
func process(t *testing.T, setUp, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := slices.Concat([]string{"-c", setUp + "\nexec \"$@\"", "sh", self}, cheap, strings.Fields(line))
	command := exec.CommandContext(t.Context(), "sh", args...)
	command.Env = append(os.Environ(), asCommand+"=1")
	return command
}

func finish(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{status: command.ProcessState.ExitCode(), stderr: string(output)}
}

// stopped starts a slow run and sends it a signal once its output is in work.
func stopped(t *testing.T, signal syscall.Signal, line string) {
	t.Helper()
	command := process(t, "", line+" -n default --kernel reference")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if partial, _ := filepath.Glob("out/.*"); partial != nil {
			break
		}
	}
	_ = command.Process.Signal(signal)
	err := command.Wait()
	if status, _ := command.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal {
		t.Errorf("after %v it ended with %v", signal, err)
	}
}

func TestSignalsLeaveTheOldOutput(t *testing.T) {
	scratch(t, "a.png")
	expect(t, exitOK, "a.png out/")
	old := imagetest.ReadFile(t, "out/a.png")
	save(t, "in/a.png", imagetest.Gradient(300, 200, 9))
	stopped(t, syscall.SIGINT, "in/a.png out/a.png")
	stopped(t, syscall.SIGTERM, "in out")
	expectFiles(t, "out", "a.png")
	stopped(t, syscall.SIGKILL, "in out")
	if !bytes.Equal(imagetest.ReadFile(t, "out/a.png"), old) {
		t.Error("the old output changed")
	}
	expect(t, exitOK, "in out", "1 written")
	expectFiles(t, "out", "a.png")
}

func TestFullDiskLeavesTheOldOutput(t *testing.T) {
	scratch(t, "a.png")
	expect(t, exitOK, "a.png out/")
	old := imagetest.ReadFile(t, "out/a.png")
	save(t, "a.png", imagetest.Gradient(100, 100, 50))
	finish(t, process(t, "ulimit -f 20", "a.png out/a.png")).check(t, exitFailure, "out/a.png: file too large")
	if expectFiles(t, "out", "a.png"); !bytes.Equal(imagetest.ReadFile(t, "out/a.png"), old) {
		t.Error("the old output changed")
	}
}

func TestRedirectedInputIsNotReplaced(t *testing.T) {
	scratch(t, "a.png")
	finish(t, process(t, "exec <a.png", "- a.png --force")).check(t, exitFailure, "would replace the input")
	finish(t, process(t, "exec >>a.png", "a.png -")).check(t, exitFailure, "would replace the input")
}

func TestNoVulkanAndNoHome(t *testing.T) {
	scratch(t, "a.png")
	imagetest.WriteFile(t, nil, "broken/libvulkan.so.1")
	expect(t, exitOK, "a.png want.png")
	for _, setUp := range []string{
		"export VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none",
		"export LD_LIBRARY_PATH=broken",
	} {
		got := finish(t, process(t, "unset HOME XDG_CACHE_HOME; "+setUp, "a.png b.png -g auto"))
		if got.check(t, exitOK, "no Vulkan", "using the CPU"); strings.Count(got.stderr, "\n") != 1 {
			t.Errorf("want one line, got %q", got.stderr)
		}
		expectSameFiles(t, "b.png", "want.png")
		finish(t, process(t, setUp, "a.png named.png -g 0")).check(t, exitFailure, "no Vulkan")
	}
}

func TestClosedPipeIsAFailure(t *testing.T) {
	scratch(t, "a.png")
	command := process(t, "", "a.png -")
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	var messages strings.Builder
	command.Stdout, command.Stderr = writer, &messages
	_ = command.Run()
	outcome{status: command.ProcessState.ExitCode(), stderr: messages.String()}.check(t, exitFailure, "broken pipe")
}

// terminal returns a pseudo-terminal, and a function that closes it and returns what it showed.
func terminal(t *testing.T) (*os.File, func() string) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0) != nil {
		t.Fatal("cannot unlock a terminal")
	}
	file, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	return file, func() string {
		defer screen.Close()
		file.Close()
		shown, _ := io.ReadAll(screen) // it ends with an error
		return string(shown)
	}
}

func TestOnATerminal(t *testing.T) {
	scratch(t, "in/a.png", "in/b.png")
	for line, want := range map[string]string{
		"in out":     "1/2",
		"in/a.png -": "output is a terminal",
		"- b.png":    "input is a terminal",
	} {
		file, shown := terminal(t)
		Run(t.Context(), slices.Concat(cheap, strings.Fields(line)), file, file, file)
		if got := shown(); !strings.Contains(got, want) {
			t.Errorf("%s showed %q", line, got)
		}
	}
}
