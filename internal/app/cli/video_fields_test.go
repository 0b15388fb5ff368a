package cli

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"twofold/internal/dev/scene"
	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/pixels/frame"
)

// street makes the picture that pan moves across.
func street(t *testing.T) {
	t.Helper()
	scratch(t)
	save(t, "street.png", scene.Render(640, 360, 0))
}

// pan is an input of 256x160 pixels at a rate, with the start of a chain of filters. halved follows it for the input.
func pan(rate string) string {
	return "-loop 1 -r " + rate + " -i street.png " +
		"-vf format=rgb24,crop=256:160:mod(5*n\\,380):150+mod(n\\,50),format=yuv444p"
}

const (
	halved = ",scale=128:80"
	// onDisc encodes frames as a DVD does, marked as interlaced whatever they hold.
	onDisc    = ",scale=interl=1,format=yuv420p,setfield=tff -c:v mpeg2video -q:v 2 -flags +ildct+ilme "
	film      = "24000/1001"
	ntsc      = "30000/1001"
	fieldRate = "60000/1001"
)

func framesOf(t *testing.T, input string) []frame.Frame {
	t.Helper()
	stream := tool(t, "ffmpeg", input+" -fps_mode passthrough -pix_fmt yuv420p -f yuv4mpegpipe -")
	_, frames := decodeY4M(t, string(stream))
	return frames
}

// lumaPSNR compares as many frames as a has.
func lumaPSNR(a, b []frame.Frame) float64 {
	var squares, samples float64
	for i, f := range a {
		for y := range f.Size.Y {
			for x, sample := range f.Row(0, y) {
				difference := float64(sample) - float64(b[i].Row(0, y)[x])
				squares += difference * difference
				samples++
			}
		}
	}
	return 10 * math.Log10(255*255*samples/squares)
}

func TestVideoOfEveryScanBeatsTheRightFilterAndLanczos(t *testing.T) {
	street(t)
	for _, c := range []struct {
		rate, recipe, in, filter, said string
		pictures                       int
	}{
		{"25", ",format=yuv420p -c:v mpeg2video -q:v 2 ", "plain.mpg", "null", "", 10},
		{"25", onDisc, "marked.mpg", "null", "marked as interlaced, but are progressive", 10},
		{film, ",telecine" + onDisc, "film.mpg", "fieldmatch,decimate", "telecined", 8},
		{fieldRate, ",interlace=lowpass=0" + onDisc, "live.mpg", "bwdif", "interlaced, top field first", 20},
		{"50", ",interlace=bff:lowpass=0,setfield=prog -c:v huffyuv ", "tape.avi", "bwdif=1:bff", "bottom", 20},
	} {
		tool(t, "ffmpeg", pan(c.rate)+halved+c.recipe+"-frames:v 10 "+c.in)
		got := expect(t, exitOK, c.in+" - -n fast", c.said)
		header, ours := decodeY4M(t, got.stdout)
		if len(ours) != c.pictures || strings.TrimSuffix(header.Rate.String(), "/1") != c.rate {
			t.Fatalf("%s gave %d frames at %v", c.in, len(ours), header.Rate)
		}
		if lines := strings.Count(got.stderr, "the frames"); lines != min(len(c.said), 1) {
			t.Errorf("for %s it said %q", c.in, got.stderr)
		}
		truth := framesOf(t, pan(c.rate)+" -frames:v 20")
		theirs := framesOf(t, "-i "+c.in+" -vf "+c.filter+",scale=256:160:flags=lanczos")
		a, b := lumaPSNR(ours, truth), lumaPSNR(theirs, truth)
		t.Logf("%s: %.2f dB, against %.2f", c.in, a, b)
		if a <= b {
			t.Errorf("%s is no better than Lanczos", c.in)
		}
	}
}

// mixedClip joins a second each of progressive, interlaced and telecined frames, with sound. It has 114 pictures.
func mixedClip(t *testing.T, name string) {
	t.Helper()
	const sound = "-f lavfi -i sine=r=48000 "
	tool(t, "ffmpeg", sound+pan(ntsc)+halved+onDisc+"-t 1 a.ts")
	tool(t, "ffmpeg", sound+pan(fieldRate)+halved+",interlace"+onDisc+"-t 1 b.ts")
	tool(t, "ffmpeg", sound+pan(film)+halved+",telecine"+onDisc+"-bf 2 -t 1 c.ts")
	join(t, name, "a.ts", "b.ts", "c.ts")
}

func TestVideoFieldsAreJudgedAllThroughTheClip(t *testing.T) {
	street(t)
	mixedClip(t, "in.ts")
	expect(t, exitOK, "in.ts out.mp4 -s 1", "30 are progressive", "30 are interlaced", "30 are telecined")
	times := probeMovie(t, "out.mp4").track("video").times
	if len(times) != 114 {
		t.Fatalf("%d frames", len(times))
	}
	for i, rate := range map[int]float64{10: 30, 60: 60, 100: 24} {
		if step := times[i+1] - times[i]; math.Abs(step-1.001/rate) > 1e-5 {
			t.Errorf("frame %d stays for %v s", i, step)
		}
	}
	header, frames := decodeY4M(t, expect(t, exitOK, "in.ts - -s 1").stdout)
	if header.Rate.String() != fieldRate || len(frames) < 180 || len(frames) > 184 {
		t.Errorf("as Y4M, %d frames at %v", len(frames), header.Rate)
	}
	for choice, want := range map[string]int{"progressive": 90, "bff": 180} {
		if _, frames := decodeY4M(t, expect(t, exitOK, "in.ts - -s 1 --fields "+choice).stdout); len(frames) != want {
			t.Errorf("--fields %s gave %d frames", choice, len(frames))
		}
	}
}

func TestVideoTelecineIsUndoneExactlyAtTenBits(t *testing.T) {
	street(t)
	tool(t, "ffmpeg", pan(film)+halved+",format=yuv422p10le -frames:v 16 -c:v ffv1 film.mkv")
	tool(t, "ffmpeg", "-i film.mkv -vf telecine=first_field=bottom -c:v ffv1 in.mkv")
	_, want := decodeY4M(t, expect(t, exitOK, "film.mkv - -s 1").stdout)
	_, got := decodeY4M(t, expect(t, exitOK, "in.mkv - -s 1", "telecined, bottom field first").stdout)
	if len(got) != len(want) || !math.IsInf(lumaPSNR(got, want), 1) {
		t.Errorf("%d frames, or other ones", len(got))
	}
}

func TestVideoAsInterlacedY4MIsDeinterlacedFromAPipeToo(t *testing.T) {
	street(t)
	tool(t, "ffmpeg", pan("50")+halved+",interlace -frames:v 6 in.y4m")
	fromFile := expect(t, exitOK, "in.y4m -", "deinterlaced").stdout
	_, frames := decodeY4M(t, fromFile)
	if len(frames) != 12 || through(t, imagetest.ReadFile(t, "in.y4m"), "") != fromFile {
		t.Errorf("%d frames, or others than from a pipe", len(frames))
	}
}

func TestVideoTelecinedByFlagsGetsEvenTimes(t *testing.T) {
	street(t)
	tool(t, "ffmpeg", pan(ntsc)+halved+onDisc+"-frames:v 12 in.m2v")
	// In each picture's extension, set "top field first" and "repeat first field" as 2:3 needs, and "progressive".
	stream := imagetest.ReadFile(t, "in.m2v")
	picture := 0
	for _, match := range regexp.MustCompile("\x00\x00\x01").FindAllIndex(stream, -1) {
		if extension := stream[match[1]:]; bytes.HasPrefix(extension, []byte{0xb5}) && extension[1]>>4 == 8 {
			extension[4] = extension[4]&^0x82 | []byte{0x82, 0, 2, 0x80}[picture%4]
			extension[5] |= 0x80
			picture++
		}
	}
	imagetest.WriteFile(t, stream, "in.m2v")
	expect(t, exitOK, "in.m2v out.mp4 -s 1", "telecined by flags")
	got := probeMovie(t, "out.mp4").track("video")
	isUneven := func(time float64) bool {
		return math.Abs(math.Remainder(time-got.times[0], 1.001/24)) > 1e-4
	}
	// ffmpeg 5.1 guesses the last frame's time wrongly.
	if len(got.times) != 12 || got.Rate != film || slices.ContainsFunc(got.times[:11], isUneven) {
		t.Errorf("frames at %v, %s a second", got.times, got.Rate)
	}
}
