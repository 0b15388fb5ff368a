//go:build cgo && linux

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/image/bmp"

	"twofold/internal/dev/testenv"
)

// patience is only ever used up by a failing test.
const patience = 3 * time.Minute

// TestMain lets the test binary stand in for the viewer.
func TestMain(m *testing.M) {
	if os.Getenv("TWOFOLD_TEST_VIEWER") != "" {
		main()
		return
	}
	testenv.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// viewerCommand runs under validation, where any message is a panic.
func viewerCommand(t *testing.T, display string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), "TWOFOLD_TEST_VIEWER=1", "TWOFOLD_VALIDATE=1", "DISPLAY="+display)
	return cmd
}

var screenSize = image.Pt(640, 480)

// desktop is an X server of the test's own, without a window manager, so that a window lies at the origin.
type desktop struct {
	*testing.T
	display string

	viewer *exec.Cmd
	log    string
	ended  chan struct{}
}

func newDesktop(t *testing.T) *desktop {
	server := exec.CommandContext(t.Context(), testenv.Tool(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp",
		"-noreset", "-dpi", "96", "-screen", "0", fmt.Sprintf("%dx%dx24", screenSize.X, screenSize.Y))
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	out := must(server.StdoutPipe())
	must(0, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	var number int
	must(fmt.Fscanln(out, &number))
	return &desktop{T: t, display: fmt.Sprint(":", number)}
}

func (d *desktop) launch(stdin []byte, args ...string) {
	d.viewer = viewerCommand(d.T, d.display, args...)
	d.log = filepath.Join(d.TempDir(), "log")
	d.ended = make(chan struct{})
	log := must(os.Create(d.log))
	defer log.Close()
	d.viewer.Stdin, d.viewer.Stderr = bytes.NewReader(stdin), log
	must(0, d.viewer.Start())
	go func(viewer *exec.Cmd, ended chan struct{}) {
		_ = viewer.Wait() // exit reads the status
		close(ended)
	}(d.viewer, d.ended)
}

func (d *desktop) said() string { return string(must(os.ReadFile(d.log))) }

func (d *desktop) exit() int {
	select {
	case <-d.ended:
	case <-time.After(patience):
		d.Fatal("the viewer does not end")
	}
	return d.viewer.ProcessState.ExitCode()
}

func (d *desktop) tool(name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(d.Context(), testenv.Tool(d, name), args...)
	cmd.Env = append(os.Environ(), "DISPLAY="+d.display)
	return cmd.Output()
}

func (d *desktop) xdotool(script string) { must(d.tool("xdotool", strings.Fields(script)...)) }

// window waits for the window with a title, and returns its number.
func (d *desktop) window(title string) (id string) {
	d.Helper()
	d.until("a window is called "+title, func() bool {
		out, err := d.tool("xdotool", "search", "--name", title)
		id = strings.TrimSpace(string(out))
		return err == nil
	})
	return id
}

func (d *desktop) until(what string, met func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !met(); {
		select {
		case <-d.ended:
			d.Fatalf("the viewer ended before %s:\n%s", what, d.said())
		case <-time.After(100 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			d.Fatalf("never: %s\n%s", what, d.said())
		}
	}
}

func pixelsOf(img image.Image, r image.Rectangle) []byte {
	out := image.NewNRGBA(r)
	draw.Draw(out, r, img, r.Min, draw.Src)
	return out.Pix
}

// has reports whether a screenshot has exactly a picture's bytes at a place.
func (d *desktop) has(want image.Image, at image.Point) bool {
	shot := must(d.tool("import", "-silent", "-window", "root", "-type", "TrueColor", "bmp3:-"))
	screen := must(bmp.Decode(bytes.NewReader(shot)))
	return bytes.Equal(pixelsOf(screen, want.Bounds().Add(at)), pixelsOf(want, want.Bounds()))
}

func (d *desktop) shows(what string, want image.Image, at image.Point) {
	d.Helper()
	d.until("it shows "+what, func() bool { return d.has(want, at) })
}
