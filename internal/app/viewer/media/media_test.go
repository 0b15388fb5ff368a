package media

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/model"
)

var errEnough = errors.New("enough")

// take returns the first frames of a name, and the error that came before there were enough.
func take(t *testing.T, count int, name string, stdin []byte) (frames []Frame, err error) {
	err = Play(t.Context(), name, bytes.NewReader(stdin), func(f Frame) error {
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
	if out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "ffmpeg"), append(args, path)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func TestFilesRepeatOnASteadyClock(t *testing.T) {
	for name, hint := range map[string]model.Source{"clip.mp4": model.Compressed, "clip.y4m": model.Auto, "clip.gif": model.Auto} {
		frames, err := take(t, 7, encode(t, name, "3"), nil)
		if err != nil || len(frames) != 7 {
			t.Fatalf("%s: %d frames: %v", name, len(frames), err)
		}
		for i, f := range frames {
			same := bytes.Equal(f.Pixels.Planes[0].Pix, frames[0].Pixels.Planes[0].Pix)
			if f.Index != i%3 || f.Time != time.Duration(i)*time.Second/10 || !f.Moving || f.Hint != hint || same != (i%3 == 0) {
				t.Errorf("%s: frame %d has index %d, time %v, hint %v; like the first: %v", name, i, f.Index, f.Time, f.Hint, same)
			}
		}
	}
}

func TestTheFirstFrameTellsWhatIsNotCorrected(t *testing.T) {
	const frame = "FRAME\n123456"
	for header, want := range map[string]string{"A1:1 Ip": "", "A0:0": "", "A32:27": "32:27", "It": "interlaced"} {
		frames, err := take(t, 2, Stdin, []byte("YUV4MPEG2 W2 H2 F25:1 "+header+"\n"+frame+frame))
		if err != nil {
			t.Fatal(err)
		}
		if notes := strings.Join(frames[0].Notes, ""); (notes == "") != (want == "") || !strings.Contains(notes, want) || frames[1].Notes != nil {
			t.Errorf("%s: %q, then %q", header, notes, frames[1].Notes)
		}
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
		if len(frames) != c.frames || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s with %d bytes: %d frames and %v", c.name, len(c.stdin), len(frames), err)
		}
	}
}

func TestTheSceneMoves(t *testing.T) {
	frames, err := take(t, 2, Scene, nil)
	if err != nil || frames[1].Time != untimed || bytes.Equal(frames[0].Pixels.Planes[0].Pix, frames[1].Pixels.Planes[0].Pix) {
		t.Errorf("the second frame is the first again, or out of time: %v", err)
	}
}

func TestAFolderPlaysInNaturalOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"f10": "GIF89a", "F9": "YUV4MPEG2 ", "f2.png": "text", ".twofold": "", "a": "GIF89a"} {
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
