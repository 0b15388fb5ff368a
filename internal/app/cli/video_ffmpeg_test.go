package cli

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile/imagetest"
)

// Inputs for ffmpeg. The picture has soft edges, so that no colour is clipped at them when it is shown.
const (
	pattern = "-f lavfi -i testsrc2=64x48:r=30:d=0.4,gblur=1.5 "
	tone    = "-f lavfi -i sine=d=0.4 "
)

// convert makes a clip with ffmpeg, and upscales it with the plain network.
func convert(t *testing.T, recipe, in, out string, messages ...string) (before, after movie) {
	t.Helper()
	tool(t, "ffmpeg", recipe+" "+in)
	expect(t, exitOK, in+" "+out+" "+plain, messages...)
	return probeMovie(t, in), probeMovie(t, out)
}

func TestClipsKeepTheirTimingSoundAndColour(t *testing.T) {
	for name, c := range map[string]struct{ recipe, in, pixels, aspect string }{
		"full range": {pattern + tone + "-pix_fmt yuvj420p", "in.mp4", "yuvj420p", "1:1"},
		"10-bit":     {pattern + tone + "-pix_fmt yuv422p10le -c:a aac", "in.mkv", "yuv420p10le", "1:1"},
		"odd size":   {pattern + "-r 30000/1001 -vf scale=65:49,setsar=32/27 -c:v ffv1", "in.mkv", "yuv420p", "32:27"},
		"RGB":        {pattern + "-c:v png", "in.mov", "yuv420p", "1:1"},
	} {
		t.Run(name, func(t *testing.T) {
			scratch(t)
			in, out := convert(t, c.recipe, c.in, "out.mp4")
			expectSameTiming(t, in, out)
			expectSameMeanColour(t, shown(t, c.in, byTags, ""), "out.mp4")
			a, b := in.track("video"), out.track("video")
			if b.Codec != "h264" || b.Width != 2*a.Width || b.Height != 2*a.Height || b.Pixels != c.pixels || b.Aspect != c.aspect {
				t.Errorf("got %+v", b)
			}
		})
	}
}

// Only the start of each, since a whole clip is minutes of work without a GPU.
func TestSampleClips(t *testing.T) {
	for name, assumed := range map[string]string{"bunny.mp4": "bt709", "tears.webm": "bt601"} { // neither has tags
		sample := testenv.Shared(t, "data/sample/"+name)
		scratch(t)
		tool(t, "ffmpeg", "-i", sample, "-t", "0.08", "-c", "copy", name)
		expect(t, exitOK, name+" out.mp4 "+plain)
		expectSameTiming(t, probeMovie(t, name), probeMovie(t, "out.mp4"))
		expectSameMeanColour(t, shown(t, name, assumed, ""), "out.mp4")
	}
}

// The clip ends on a slow frame, whose duration no timestamp tells.
func TestVariableRateKeepsItsTimestampsAndDuration(t *testing.T) {
	scratch(t)
	const part = " -bf 0 -video_track_timescale 30000 -f mp4 "
	tool(t, "ffmpeg", pattern+part+"fast -r 10 -t 0.3"+part+"slow")
	imagetest.WriteFile(t, []byte(strings.Repeat("file fast\nfile slow\n", 2)), "list")
	for in, out := range map[string]string{"a.mp4": "b.mkv", "c.mkv": "d.mp4"} {
		before, after := convert(t, "-f concat -i list -c copy", in, out)
		expectSameTiming(t, before, after)
		if math.Abs(before.Format.Duration-1.4)+math.Abs(after.Format.Duration-1.4) > 0.002 {
			t.Errorf("%s lasts %v s, and %s %v s", in, before.Format.Duration, out, after.Format.Duration)
		}
	}
	got := expect(t, exitOK, "a.mp4 -", "the frame rate varies")
	if _, frames := decodeY4M(t, got.stdout); len(frames) != 30 {
		t.Errorf("%d frames as Y4M", len(frames))
	}
}

func TestColourBarsAreShownAlike(t *testing.T) {
	for tags, want := range map[string]string{
		"-colorspace bt470bg -color_range pc -chroma_sample_location center": "bt470bg pc center smpte170m bt709",
		"-colorspace bt709 -color_range tv":                                  "bt709 tv left bt709 bt709",
		"-colorspace bt709 -color_range pc":                                  "bt709 pc left bt709 bt709",
		"-colorspace bt2020nc -vf setparams=color_trc=smpte2084 -pix_fmt yuv420p10le -chroma_sample_location topleft": "" +
			"bt2020nc tv topleft bt2020 smpte2084",
		"": "smpte170m tv left smpte170m bt709",
	} {
		scratch(t)
		const bars = "-f lavfi -i pal75bars=128x480,setparams=colorspace=unknown:range=unknown -frames:v 1 "
		tool(t, "ffmpeg", bars+tags+" in.mp4")
		if said := expect(t, exitOK, "in.mp4 out.mp4 "+plain).stderr; strings.Contains(said, "HDR") != strings.Contains(tags, "2084") {
			t.Errorf("with %q it said %q", tags, said)
		}
		v := probeMovie(t, "out.mp4").track("video")
		if got := strings.Join([]string{v.Matrix, v.Range, v.Siting, v.Primaries, v.Transfer}, " "); got != want {
			t.Errorf("with %q the tags are %s", tags, got)
		}
		const middles = ",scale=8:1:flags=neighbor"
		a, b := shown(t, "in.mp4", byTags, middles), shown(t, "out.mp4", byTags, middles)
		if !slices.EqualFunc(a, b, func(x, y byte) bool { return max(x, y)-min(x, y) <= 2 }) {
			t.Errorf("with %q the bars went from %v to %v", tags, a, b)
		}
	}
}

func TestSubtitlesChaptersAndTitlesCarryOver(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, []byte("1\n00:00:00,100 --> 00:00:00,300\nHello\n"), "words.srt")
	imagetest.WriteFile(t, []byte(";FFMETADATA1\ntitle=Film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=2\ntitle=One\n"+
		"[CHAPTER]\nTIMEBASE=1/10\nSTART=2\nEND=4\ntitle=Two\n"), "chapters")
	in, out := convert(t, pattern+tone+"-i words.srt -i chapters -map 0 -map 1 -map 2 -map_metadata 3 -c:a aac -c:s copy "+
		"-metadata:s language=fin", "in.mkv", "out.mkv")
	expect(t, exitOK, "in.mkv out.mp4", "subrip subtitle) does not fit")
	for _, got := range []movie{out, probeMovie(t, "out.mp4")} {
		expectSameTiming(t, in, got)
		if len(got.Chapters) != 2 || got.Chapters[1].Tags != in.Chapters[1].Tags || got.Format.Tags.Title != "Film" {
			t.Errorf("chapters %v, title %v", got.Chapters, got.Format.Tags)
		}
		for _, kind := range []string{"video", "audio", "subtitle"} {
			if language := got.track(kind).Tags.Language; language != "fin" {
				t.Errorf("the %s is in %q", kind, language)
			}
		}
	}
	if !reflect.DeepEqual(in.track("subtitle"), out.track("subtitle")) || !slices.Equal(in.Chapters, out.Chapters) {
		t.Errorf("subtitles %+v, chapters %v", out.track("subtitle"), out.Chapters)
	}
}

// Scale 1 leaves the pixels alone, so they can be compared with what a player shows.
func TestRotatedVideoComesOutUpright(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"-vf setsar=4/3 -frames:v 2 level.mp4")
	file := imagetest.ReadFile(t, "level.mp4")
	matrix := file[strings.LastIndex(string(file), "tkhd")+44:]
	copy(matrix, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00") // a quarter turn
	imagetest.WriteFile(t, file, "turned.mp4")
	got := expect(t, exitOK, "turned.mp4 - -s 1").stdout
	header, frames := decodeY4M(t, got)
	_, want := decodeY4M(t, string(tool(t, "ffmpeg", "-i turned.mp4 -f yuv4mpegpipe -")))
	if header.Size.X != 48 || header.Aspect.String() != "3/4" || !reflect.DeepEqual(frames, want) {
		t.Errorf("other pixels, or %+v", header)
	}
}

func TestInterlacedVideoIsDeinterlaced(t *testing.T) {
	scratch(t)
	// The fields are black and white, so any comb that is left shows.
	in, out := convert(t, "-f lavfi -i color=s=64x48:r=50:d=0.24,geq=16+200*mod(N\\,2)+4*N:128:128,interlace=lowpass=0 "+
		"-flags +ildct -c:v mpeg2video -q:v 1", "in.ts", "out.mp4", "deinterlaced")
	if v := out.track("video"); v.Fields != "progressive" || len(v.times) != len(in.track("video").times) || v.times[0] != 0 {
		t.Errorf("got %+v", v)
	}
	column := shown(t, "out.mp4", byTags, ",crop=1:8")
	if frame := column[2*24:][:24]; slices.Max(frame)-slices.Min(frame) > 30 {
		t.Errorf("a comb is left: %v", frame)
	}
}

func TestEncodeReplacesTheEncoding(t *testing.T) {
	scratch(t)
	stream := noisyClip(t, "W9 H7 C444p10 F24:1", 3)
	piped(t, stream, "-", "out.mkv", "-s", "3", "--encode", "-c:v ffv1 -vf 'vflip, vflip' -metadata 'title=a b'").check(t, exitOK)
	out := probeMovie(t, "out.mkv")
	if v := out.track("video"); v.Codec != "ffv1" || v.Matrix != "smpte170m" || out.Format.Tags.Title != "a b" {
		t.Errorf("got %+v", out)
	}
	// Neither the pipe to ffmpeg nor the one from it changes a sample, and a lossless codec gets no hint.
	if expect(t, exitOK, "out.mkv -").stdout != through(t, []byte(through(t, stream, "-s 3")), "") {
		t.Error("the bytes differ from Y4M's")
	}
}

func TestEveryContainerIsWritten(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"-t 0.1 -c:a pcm_s16le in.nut")
	for _, name := range []string{"a.avi", "a.m4v", "a.mov", "a.ts", "a.webm"} {
		expect(t, exitOK, "in.nut "+name)
		if got := probeMovie(t, name); len(got.track("video").times) != 3 || len(got.track("audio").times) == 0 {
			t.Errorf("%s holds %+v", name, got.Packets)
		}
	}
}

func TestWhatIsLostIsNamed(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"-t 0.1 -pix_fmt yuva420p in.webm")
	expect(t, exitOK, "in.webm -", "transparency", "sound")
}

func TestLossyVideoGetsTheCompressedHint(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"-frames:v 1 -crf 35 in.mp4")
	stream := tool(t, "ffmpeg", "-i in.mp4 -f yuv4mpegpipe -")
	told := through(t, stream, "--source compressed")
	if expect(t, exitOK, "in.mp4 -").stdout != told || expect(t, exitOK, "in.mp4 - --source photo").stdout == told || through(t, stream, "") == told {
		t.Error("the hint should go to the lossy file alone, and only for auto")
	}
}

func TestVideoNamesStayNames(t *testing.T) {
	scratch(t)
	const name = "-i concat:映画 é #1 100%d [a,b];'.mp4"
	tool(t, "ffmpeg", pattern+tone+"-t 0.1", "file:"+name)
	folder := "-f pipe:%d"
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	piped(t, nil, "--", name, folder).check(t, exitOK)
	expectSameTiming(t, probeMovie(t, name), probeMovie(t, filepath.Join(folder, name)))
	expectFiles(t, ".", name, folder+"/"+name)
}

func TestFailuresOfFFmpegLeaveTheOldOutput(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, []byte("old"), "out/a.mp4")
	tool(t, "ffmpeg", pattern+tone+"-movflags faststart a.mp4 a.mkv a.avi a.ts -vn sound.mp4")
	for _, name := range []string{"a.mp4", "a.mkv", "a.avi", "a.ts"} {
		whole := imagetest.ReadFile(t, name)
		imagetest.WriteFile(t, whole[:len(whole)-1000], "cut")
		expect(t, exitFailure, "cut out/a.mp4", "cut: it is cut off")
	}
	holed := imagetest.ReadFile(t, "a.mp4")
	clear(holed[len(holed)/2:][:2000])
	imagetest.WriteFile(t, holed, "holed")
	expect(t, exitFailure, "holed out/a.mp4", "damaged")
	expect(t, exitFailure, "sound.mp4 out/a.mp4", "no video stream")
	piped(t, nil, "a.mp4", "out/a.mp4", "--encode", "-c:v nothing").check(t, exitFailure, "Unknown encoder 'nothing'")
	stream := noisyClip(t, "W8 H8", 3)
	piped(t, stream[:len(stream)-1], "-", "out/a.mp4").check(t, exitFailure, "cut off in frame 3")
	if expectFiles(t, "out", "a.mp4"); string(imagetest.ReadFile(t, "out/a.mp4")) != "old" {
		t.Error("the old output changed")
	}
}
