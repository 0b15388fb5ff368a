package cli

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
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
		if err = r.Read(next); err == nil {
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
	shade := func(frame int) byte { return byte(frame * 31) }
	for _, space := range []string{"420jpeg", "420mpeg2", "420paldv", "422", "444", "420p10", "422p10", "444p10"} {
		if strings.HasSuffix(space, "p10") {
			shade = func(frame int) byte { return byte(frame % 4) }
		}
		for flags, size := range map[string]string{"": "W14 H10", "-s 1": "W7 H5", "-s 3": "W21 H15", "-s 8": "W56 H40"} {
			rest := " F30000:1001 Ip A32:27 C" + space + " XCOLORRANGE=" + []string{"FULL", "LIMITED"}[len(flags)/4]
			if through(t, clip(t, "W7 H5"+rest, 9, shade), flags) != string(clip(t, size+rest, 9, shade)) {
				t.Errorf("%s changed with %q", space, flags)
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

func TestAStretchedVideoKeepsItsDisplayedShape(t *testing.T) {
	for flags, want := range map[string]y4m.Ratio{"--size 64x36": {Num: 1, Den: 1}, "--size x35": {Num: 32, Den: 27}} {
		if header, _ := decodeY4M(t, through(t, noisyClip(t, "W36 H24 A32:27", 1), flags)); header.Aspect != want {
			t.Errorf("%s gave pixels of %v", flags, header.Aspect)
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
	sound := noisyClip(t, "W8 H8", 3)
	for message, stream := range map[string][]byte{
		"cut off in frame 3": sound[:len(sound)-1],
		"frame 4 does not":   append(slices.Clone(sound), "junk\n"...),
		"no frames":          noisyClip(t, "W8 H8", 0),
		"interlaced":         noisyClip(t, "W8 H8 It", 1),
		`"411" is not`:       []byte("YUV4MPEG2 W8 H8 C411\n"),
		"1 to 16384":         []byte("YUV4MPEG2 W99999 H99999\n"),
		"--max-pixels":       []byte("YUV4MPEG2 W16384 H16384\n"),
		"apt install ffmpeg": []byte("\x00\x00\x00\x20ftypisom"),
	} {
		imagetest.WriteFile(t, stream, "in")
		expect(t, exitFailure, "in out.y4m", "in: ", message)
	}
	piped(t, sound, "-", "out.mp4").check(t, exitFailure, "apt install ffmpeg")
	piped(t, []byte("\x00\x00\x00\x20ftypisom"), "-", "out.y4m").check(t, exitFailure, "only Y4M")
	if expectFiles(t, ".", "in", "out.y4m"); string(imagetest.ReadFile(t, "out.y4m")) != "old" {
		t.Error("the old output changed")
	}
}

func TestWrongUsageWithVideo(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, noisyClip(t, "W8 H8", 1), "a.y4m")
	for line, message := range map[string]string{
		"a.y4m b.png":             "mp4, ts, webm, y4m",
		"a.y4m - -f mp4":          "only y4m",
		"a.y4m b.mkv -f mp4":      "contradicts",
		"a.y4m - --encode=-an":    "does not apply",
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
	if got := decodeJSON[result](t, expect(t, exitOK, "a.y4m b.y4m --json --record run.rec").stdout); got != (result{9, 7, 18, 14, 3}) {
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
	if status := Run(t.Context(), append(slices.Clone(cheap), "-", "-"), in, out, io.Discard); status != exitOK || out.frames != frames {
		t.Fatalf("exit status %d after %d frames", status, out.frames)
	}
	// One word kept for each frame would be 80,000 bytes.
	if out.heap[1] > out.heap[0]+40000 || out.goroutines > before+16 {
		t.Errorf("the heap went %v, and %d goroutines became %d", out.heap, before, out.goroutines)
	}
}
