package media

import (
	"bytes"
	"errors"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/rr"
)

var errEnough = errors.New("enough")

// take returns the first frames of a name, and the error that came before there were enough.
func take(t *testing.T, count int, name string, stdin []byte) (frames []Frame, err error) {
	err = Play(t.Context(), name, Options{Stdin: bytes.NewReader(stdin)}, func(f Frame) error {
		if frames = append(frames, f); len(frames) == count {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return frames, err
}

// encode makes frames a tenth of a second apart.
func encode(t *testing.T, name, frames string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	args := strings.Fields("-v error -f lavfi -i testsrc=size=32x24:rate=10,format=yuv420p -frames:v " + frames)
	command := exec.CommandContext(t.Context(), testenv.Tool(t, "ffmpeg"), append(args, path)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func TestFilesRepeatOnASteadyClock(t *testing.T) {
	hints := map[string]model.Source{"clip.mp4": model.Compressed, "clip.y4m": model.Auto, "clip.gif": model.Auto}
	for name, hint := range hints {
		frames, err := take(t, 7, encode(t, name, "3"), nil)
		if err != nil || len(frames) != 7 {
			t.Fatalf("%s: %d frames: %v", name, len(frames), err)
		}
		for i, f := range frames {
			same := bytes.Equal(f.Pixels.Planes[0].Pix, frames[0].Pixels.Planes[0].Pix)
			isInTime := f.Index == i%3 && f.Time == time.Duration(i)*time.Second/10
			if !isInTime || !f.Moving || f.Hint != hint || same != (i%3 == 0) {
				t.Errorf("%s: frame %d has index %d, time %v, hint %v; like the first: %v",
					name, i, f.Index, f.Time, f.Hint, same)
			}
		}
	}
}

func TestPixelsKeepTheirShape(t *testing.T) {
	for aspect, want := range map[string]image.Point{"0:0": {4, 4}, "2:1": {8, 4}, "2:3": {4, 6}} {
		frames, err := take(t, 1, Stdin, []byte("YUV4MPEG2 W2 H2 F25:1 A"+aspect+"\nFRAME\n123456"))
		if err != nil || frames[0].ShownSize() != want || frames[0].Length != 0 {
			t.Errorf("%s: %+v, %v", aspect, frames, err)
		}
	}
}

// The clip is two interlaced recordings of two seconds, whose clocks are the same.
func TestVideoFieldsAndSeeksInAJoinedRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clip.ts")
	const recipe = "-v error -f lavfi -i testsrc2=160x120:r=50:d=2,scroll=0.02,interlace -q:v 2 -f mpegts -"
	part, err := exec.CommandContext(t.Context(), testenv.Tool(t, "ffmpeg"), strings.Fields(recipe)...).Output()
	if err != nil || os.WriteFile(path, slices.Repeat(part, 2), 0o600) != nil {
		t.Fatal(err)
	}
	var frames []Frame
	err = Play(t.Context(), path, Options{}, func(f Frame) error {
		frames = append(frames, f)
		switch len(frames) {
		case 80:
			return Seek{To: 3500 * time.Millisecond}
		case 81:
			return errEnough
		}
		return nil
	})
	if !errors.Is(err, errEnough) {
		t.Fatal(err)
	}
	if notes := strings.Join(frames[0].Notes, ""); !strings.Contains(notes, "deinterlaced") || frames[1].Notes != nil {
		t.Errorf("it said %q, and then %q", notes, frames[1].Notes)
	}
	sought, twin := frames[80], frames[75]
	if twin.Position != 1500*time.Millisecond || sought.Position != 3500*time.Millisecond || sought.Index != 175 {
		t.Errorf("field 75 is at %v, and the seek came to %d at %v", twin.Position, sought.Index, sought.Position)
	}
	if sought.Length != 4*time.Second || !bytes.Equal(sought.Pixels.Planes[0].Pix, twin.Pixels.Planes[0].Pix) {
		t.Errorf("it lasts %v, or the seek gave another picture", sought.Length)
	}
}

func TestALinkBuildsOnAllFramesBeforeIt(t *testing.T) {
	var links []*Link
	var last *Link
	for i := range 4 {
		last = &Link{Rendered: rr.Rendered{Jitter: [2]float32{float32(i)}}, before: last}
		links = append(links, last)
	}
	var seen []string
	step := func(f rr.Rendered, history *backend.History) error {
		history.Bytes = append(history.Bytes, '0'+byte(f.Jitter[0]))
		seen = append(seen, string(history.Bytes))
		return nil
	}
	for _, i := range []int{0, 3, 3, 1} { // two are dropped, one is paused on, and then it steps back
		if err := links[i].Run(step); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.Join(seen, " "); got != "0 01 012 0123 0123 01" {
		t.Errorf("the histories were %s", got)
	}
}

func TestWhatPlaysOnce(t *testing.T) {
	clip, err := os.ReadFile(encode(t, "clip.y4m", "3"))
	if err != nil {
		t.Fatal(err)
	}
	header := clip[:bytes.IndexByte(clip, '\n')+1]
	for _, c := range []struct {
		name    string
		stdin   []byte
		frames  int
		failure string
	}{
		{encode(t, "still.png", "1"), nil, 1, ""},
		{Stdin, clip, 3, ""},
		{Stdin, clip[:len(clip)-1], 2, "standard input: "},
		{Stdin, header, 0, "standard input: it has no frames"},
		{Stdin, nil, 0, "not a picture"},
		{Stdin, []byte("YUV4MPEG2 W9000 H9000 F25:1\nFRAME\n"), 0, "too large"},
	} {
		frames, err := take(t, 9, c.name, c.stdin)
		failsAsItShould := (err == nil) == (c.failure == "") && (err == nil || strings.Contains(err.Error(), c.failure))
		if len(frames) != c.frames || !failsAsItShould {
			t.Errorf("%s with %d bytes: %d frames and %v", c.name, len(c.stdin), len(frames), err)
		}
	}
}

func TestTheSceneMoves(t *testing.T) {
	frames, err := take(t, 2, Scene, nil)
	if err != nil || frames[1].Time != untimed ||
		bytes.Equal(frames[0].Pixels.Planes[0].Pix, frames[1].Pixels.Planes[0].Pix) {
		t.Errorf("the second frame is the first again, or out of time: %v", err)
	}
}

func TestAFolderPlaysInNaturalOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	files := map[string]string{"f10": "GIF89a", "F9": "YUV4MPEG2 ", "f2.png": "text", ".twofold": "", "a": "GIF89a"}
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	list, err := NewPlaylist(".", "absent")
	if want := []string{"a", "F9", "f10", "absent"}; err != nil || !slices.Equal(list.names, want) {
		t.Fatalf("%v: %v", list.names, err)
	}
	if title := list.Step(-1).Title(); title != "absent (4 of 4)" {
		t.Errorf("before the first comes %q", title)
	}
}
