package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/seal"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// clip returns a Y4M stream whose frames are made by fill, one byte at a time.
func clip(t *testing.T, parameters string, frames int, fill func(frame int) byte) []byte {
	t.Helper()
	stream := []byte(y4m.Magic + parameters + "\n")
	header, _ := decodeY4M(t, string(stream))
	for i := range frames {
		stream = append(stream, "FRAME\n"...)
		for range y4m.FrameBytes(header.Format, header.Size) {
			stream = append(stream, fill(i))
		}
	}
	return stream
}

func noisyClip(t *testing.T, parameters string, frames int) []byte {
	t.Helper()
	random := rand.NewPCG(1, 2)
	if strings.Contains(parameters, "p10") {
		return clip(t, parameters, frames, func(int) byte { return byte(random.Uint64()) & 3 })
	}
	return clip(t, parameters, frames, func(int) byte { return byte(random.Uint64()) })
}

func decodeY4M(t *testing.T, stream string) (header y4m.Header, frames []frame.Frame) {
	t.Helper()
	r, err := y4m.NewReader(strings.NewReader(stream))
	for err == nil {
		next := frame.New(r.Format, r.Size)
		if _, err = r.Read(next); err == nil {
			frames = append(frames, next)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return r.Header, frames
}

// through returns what a Y4M stream becomes in a pipe.
func through(t *testing.T, stream []byte, flags string) string {
	t.Helper()
	got := piped(t, stream, strings.Fields("- - "+flags)...)
	got.check(t, exitOK)
	return got.stdout
}

// Each frame is flat in a colour of its own, most of them outside the RGB cube.
func TestY4MKeepsItsHeaderOrderAndFlatColours(t *testing.T) {
	t.Setenv("PATH", "")
	for _, space := range []string{"420jpeg", "420mpeg2", "420paldv", "422", "444", "420p10", "422p10", "444p10"} {
		shade := func(frame int) byte { return byte(frame * 31) }
		if strings.HasSuffix(space, "p10") {
			shade = func(frame int) byte { return byte(frame % 4) }
		}
		for _, c := range []struct{ flags, size, colourRange string }{
			{"", "W14 H10", "FULL"},
			{"-s 1", "W7 H5", "LIMITED"},
			{"-s 2.4", "W17 H12", "FULL"},
			{"-s 3", "W21 H15", "LIMITED"},
			{"-s 8", "W56 H40", "LIMITED"},
		} {
			rest := " F30000:1001 Ip A32:27 C" + space + " XCOLORRANGE=" + c.colourRange
			want := clip(t, c.size+rest+" "+seal.Y4MMark, 9, shade)
			if through(t, clip(t, "W7 H5"+rest, 9, shade), c.flags) != string(want) {
				t.Errorf("%s changed with %q", space, c.flags)
			}
		}
	}
}

func TestEveryWayToRunY4MGivesTheSameBytes(t *testing.T) {
	scratch(t)
	for _, space := range []string{"420mpeg2", "420jpeg", "422p10"} {
		stream := noisyClip(t, "W69 H37 C"+space, 2)
		want := through(t, stream, "--kernel reference")
		for _, flags := range []string{"", "-t 16", "-t 32"} {
			if through(t, stream, flags) != want {
				t.Errorf("%s differs with %q", space, flags)
			}
		}
		imagetest.WriteFile(t, stream, "in")
		if expect(t, exitOK, "in out.Y4M"); string(imagetest.ReadFile(t, "out.Y4M")) != want {
			t.Errorf("%s differs as a file", space)
		}
	}
}

func TestScaleFourIsTwoDoublings(t *testing.T) {
	stream := noisyClip(t, "W9 H7 C420", 7)
	if through(t, stream, "-s 4") != through(t, []byte(through(t, stream, "")), "") {
		t.Error("the bytes differ")
	}
}

func TestVideoKeepsItsDisplayedShapeAtAnySize(t *testing.T) {
	for flags, want := range map[string]string{
		"--size 64x36": "(64,36) 1/1",
		"--size x35":   "(53,35) 32/27",
		"--fit 96x96":  "(96,54) 1/1",
		"--fit 200x54": "(96,54) 1/1",
	} {
		header, _ := decodeY4M(t, through(t, noisyClip(t, "W36 H24 A32:27", 1), flags))
		if got := fmt.Sprint(header.Size, header.Aspect); got != want {
			t.Errorf("%s gave %s", flags, got)
		}
	}
}

func TestY4MThatOutgrowsItsMatrixSaysSo(t *testing.T) {
	piped(t, noisyClip(t, "W2 H480", 1), "-", "-").check(t, exitOK, "the matrix is BT.601")
	if got := piped(t, noisyClip(t, "W2 H720", 1), "-", "-"); got.status != exitOK || got.stderr != "" {
		t.Errorf("exit status %d; it said %q", got.status, got.stderr)
	}
}

func TestBadVideoLeavesTheOldOutput(t *testing.T) {
	scratch(t)
	t.Setenv("PATH", "")
	imagetest.WriteFile(t, []byte("old"), "out.y4m")
	sound := noisyClip(t, "W8 H8", 1)
	for message, stream := range map[string][]byte{
		"no frames":          noisyClip(t, "W8 H8", 0),
		"cut off at 0:00:00": sound[:len(sound)-1],
		"needs ffmpeg":       noisyClip(t, "W8 H8 It", 1),
		`"411" is not`:       []byte("YUV4MPEG2 W8 H8 C411\n"),
		"1 to 16384":         []byte("YUV4MPEG2 W99999 H99999\n"),
		"--max-pixels":       []byte("YUV4MPEG2 W16384 H16384\n"),
		"apt install ffmpeg": []byte("\x00\x00\x00\x20ftypisom"),
	} {
		imagetest.WriteFile(t, stream, "in")
		expect(t, exitFailure, "in out.y4m --force", "in: ", message)
	}
	piped(t, sound, "-", "out.y4m").check(t, exitFailure, "--force")
	piped(t, sound, "-", "out.mp4").check(t, exitFailure, "apt install ffmpeg")
	piped(t, []byte("\x00\x00\x00\x20ftypisom"), "-", "new.y4m").check(t, exitFailure, "only Y4M")
	expectFiles(t, ".", "in", "out.y4m")
	if string(imagetest.ReadFile(t, "out.y4m")) != "old" {
		t.Error("the old output changed")
	}
}

func TestDamagedY4MGivesItsWholeFrames(t *testing.T) {
	sound := noisyClip(t, "W8 H8 F1:1", 3)
	last := bytes.LastIndex(sound, []byte(y4m.FrameLine))
	for message, c := range map[string]struct{ damaged, whole []byte }{
		"cut off at 0:00:02.0 (in frame 3)": {sound[:len(sound)-1], sound[:last]},
		"damaged near 0:00:02.0":            {slices.Concat(sound[:last], []byte("junk"), sound[last:]), sound},
	} {
		got := piped(t, c.damaged, "-", "-")
		got.check(t, exitDamaged, message)
		if got.stdout != through(t, c.whole, "") {
			t.Errorf("%s: the frames differ", message)
		}
	}
}

func TestStartAndDurationOfY4M(t *testing.T) {
	scratch(t)
	stream := clip(t, "W8 H8 F2:1", 200, func(frame int) byte { return byte(frame) })
	imagetest.WriteFile(t, stream, "in.y4m")
	for _, flags := range []string{"--start 1:02.5 --duration 1.5", "--start 62.5 --duration 1500ms"} {
		fromFile := expect(t, exitOK, "in.y4m - "+flags).stdout
		_, frames := decodeY4M(t, fromFile)
		if len(frames) != 3 || frames[0].Row(0, 0)[0] != 125 || through(t, stream, flags) != fromFile {
			t.Errorf("%s gave %d frames, or others than from a pipe", flags, len(frames))
		}
	}
	expect(t, exitFailure, "in.y4m - --start 100", "no frames in the part from 0:01:40")
}

func TestWrongUsageWithVideo(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, noisyClip(t, "W8 H8", 1), "a.y4m")
	for line, message := range map[string]string{
		"a.y4m b.png":             "mp4, ts, webm, y4m",
		"a.y4m - -f mp4":          "only y4m",
		"a.y4m - --start 1,5":     "give a time",
		"a.y4m - --start=-1s":     "give a time",
		"a.y4m - --duration 0":    "more than 0",
		"a.y4m - --fields odd":    "give auto",
		"a.y4m b.mkv -f mp4":      "contradicts",
		"a.y4m - --encode=-an":    "does not apply",
		"a.y4m b.mp4 --encode=x":  "only options",
		"a.y4m b.mp4 --encode='x": "closing quote",
	} {
		expect(t, exitUsage, line, message)
	}
	expect(t, exitFailure, "a.y4m .", "would replace the input")
	expectFiles(t, ".", "a.y4m")
}

func TestVideoIsRecordedAndReported(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, noisyClip(t, "W9 H7 C422p10", 3), "a.y4m")
	report := expect(t, exitOK, "a.y4m b.y4m --json --record run.rec").stdout
	if got := decodeJSON[result](t, report); got != (result{9, 7, 18, 14, 3}) {
		t.Errorf("reported %+v", got)
	}
	if got := expect(t, exitOK, "--replay run.rec --kernel reference").stdout; !strings.Contains(got, "(frames: 3)") {
		t.Errorf("got %q", got)
	}
}

// slowReader yields to everything else at each write, and watches how the process grows.
type slowReader struct {
	frames, goroutines int
	heap               []uint64
}

func (r *slowReader) Write(data []byte) (int, error) {
	runtime.Gosched()
	r.frames += bytes.Count(data, []byte("FRAME\n"))
	r.goroutines = max(r.goroutines, runtime.NumGoroutine())
	if r.frames%10000 == 1000 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		r.heap = append(r.heap, memory.HeapAlloc)
	}
	return len(data), nil
}

func TestALongVideoStaysFlat(t *testing.T) {
	const frames = 20000
	in := bytes.NewReader(clip(t, "W2 H2", frames, func(int) byte { return 100 }))
	out, before := &slowReader{}, runtime.NumGoroutine()
	status := Run(t.Context(), append(slices.Clone(cheap), "-", "-"), in, out, io.Discard)
	if status != exitOK || out.frames != frames {
		t.Fatalf("exit status %d after %d frames", status, out.frames)
	}
	// One word kept for each frame would be 80,000 bytes.
	if out.heap[1] > out.heap[0]+40000 || out.goroutines > before+16 {
		t.Errorf("the heap went %v, and %d goroutines became %d", out.heap, before, out.goroutines)
	}
}
