package cli

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/video"
	"twofold/internal/media/video/fields"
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

func TestVideoKeepsItsTimingSoundAndColour(t *testing.T) {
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
			isDoubled := b.Width == 2*a.Width && b.Height == 2*a.Height
			if b.Codec != "h264" || !isDoubled || b.Pixels != c.pixels || b.Aspect != c.aspect {
				t.Errorf("got %+v", b)
			}
		})
	}
}

// Only the start of each, since a whole clip is minutes of work without a GPU.
func TestVideoSamples(t *testing.T) {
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
func TestVideoOfVariableRateKeepsItsTimestampsAndDuration(t *testing.T) {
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

func TestVideoColourBarsAreShownAlike(t *testing.T) {
	// The siting is written into the stream itself, since ffmpeg 7.1 ignores its option for that.
	const center, topLeft = " -x264-params chromaloc=1", " -x264-params chromaloc=2"
	const hdr = "-colorspace bt2020nc -vf setparams=color_trc=smpte2084 -pix_fmt yuv420p10le"
	for tags, want := range map[string]string{
		"-colorspace bt470bg -color_range pc" + center: "bt470bg pc center smpte170m bt709",
		"-colorspace bt709 -color_range tv":            "bt709 tv left bt709 bt709",
		hdr + topLeft:                                  "bt2020nc tv topleft bt2020 smpte2084",
		"":                                             "smpte170m tv left smpte170m bt709",
	} {
		scratch(t)
		const bars = "-f lavfi -i pal75bars=128x480,setparams=colorspace=unknown:range=unknown -frames:v 1 "
		tool(t, "ffmpeg", bars+tags+" in.mp4")
		said := expect(t, exitOK, "in.mp4 out.mp4 "+plain).stderr
		if strings.Contains(said, "HDR") != strings.Contains(tags, "2084") {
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

func TestVideoSubtitlesChaptersAndTitlesCarryOver(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, []byte("1\n00:00:00,100 --> 00:00:00,300\nHello\n"), "words.srt")
	imagetest.WriteFile(t, []byte(";FFMETADATA1\ntitle=Film\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=2\ntitle=One\n"+
		"[CHAPTER]\nTIMEBASE=1/10\nSTART=2\nEND=4\ntitle=Two\n"), "chapters")
	in, out := convert(t, pattern+tone+"-i words.srt -i chapters -map 0 -map 1 -map 2 -map_metadata 3 "+
		"-c:a aac -c:s copy -metadata:s language=fin", "in.mkv", "out.mkv")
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

// turnClockwise copies an MP4 of one track, and tells players to give it a quarter turn.
func turnClockwise(t *testing.T, from, to string) {
	t.Helper()
	file := imagetest.ReadFile(t, from)
	matrix := file[strings.LastIndex(string(file), "tkhd")+44:]
	copy(matrix, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00")
	imagetest.WriteFile(t, file, to)
}

func TestVideoIsDeinterlacedBeforeItIsRotated(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=128x96:r=50:d=0.6 -vf interlace -flags +ildct -crf 10 level.mp4")
	turnClockwise(t, "level.mp4", "turned.mp4")
	got := expect(t, exitOK, "turned.mp4 - -s 1", "are deinterlaced").stdout
	if got != expect(t, exitOK, "level.mp4 - -s 1 --filter transpose=clock").stdout {
		t.Error("the bytes differ from those of the level clip, turned afterwards")
	}

	clip, err := video.Open(t.Context(), "turned.mp4")
	if err != nil {
		t.Fatal(err)
	}
	player, err := clip.Play(t.Context(), fields.Auto)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	_, want := decodeY4M(t, got)
	if first, err := player.Next(); err != nil || !bytes.Equal(first.Pixels.Planes[0].Pix, want[0].Planes[0].Pix) {
		t.Errorf("a player shows another picture (%v)", err)
	}
}

// Scale 1 leaves the pixels alone, so they can be compared with what a player shows.
func TestVideoThatIsRotatedComesOutUpright(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"-vf setsar=4/3 -frames:v 2 level.mp4")
	turnClockwise(t, "level.mp4", "turned.mp4")
	got := expect(t, exitOK, "turned.mp4 - -s 1").stdout
	header, frames := decodeY4M(t, got)
	_, want := decodeY4M(t, string(tool(t, "ffmpeg", "-i turned.mp4 -f yuv4mpegpipe -")))
	if header.Size.X != 48 || header.Aspect.String() != "3/4" || !reflect.DeepEqual(frames, want) {
		t.Errorf("other pixels, or %+v", header)
	}
}

func TestVideoEncodeFlagReplacesTheEncoding(t *testing.T) {
	scratch(t)
	stream := noisyClip(t, "W9 H7 C444p10 F24:1", 3)
	const options = "-c:v ffv1 -vf 'vflip, vflip' -metadata 'title=a b'"
	piped(t, stream, "-", "out.mkv", "-s", "3", "--encode", options).check(t, exitOK)
	out := probeMovie(t, "out.mkv")
	if v := out.track("video"); v.Codec != "ffv1" || v.Matrix != "smpte170m" || out.Format.Tags.Title != "a b" {
		t.Errorf("got %+v", out)
	}
	// Neither the pipe to ffmpeg nor the one from it changes a sample, and a lossless codec gets no hint.
	if expect(t, exitOK, "out.mkv -").stdout != through(t, []byte(through(t, stream, "-s 3")), "") {
		t.Error("the bytes differ from Y4M's")
	}
}

// A second run replaces the first one's output, which it knows by its stamp, and gives the same bytes.
func TestVideoInEveryContainer(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"-t 0.1 -c:a pcm_s16le in.nut")
	for _, name := range []string{"a.avi", "a.m4v", "a.mov", "a.ts", "a.webm"} {
		expect(t, exitOK, "in.nut "+name)
		if got := probeMovie(t, name); len(got.track("video").times) != 3 || len(got.track("audio").times) == 0 {
			t.Errorf("%s holds %+v", name, got.Packets)
		}
		tool(t, "ffmpeg", "-xerror -i "+name+" -f null -")
	}
	first := imagetest.ReadFile(t, "a.webm")
	expect(t, exitOK, "in.nut a.webm")
	if !slices.Equal(first, imagetest.ReadFile(t, "a.webm")) {
		t.Error("the same job gave other bytes")
	}
	tool(t, "ffmpeg", "-i a.webm -c copy mine.webm")
	expect(t, exitFailure, "in.nut mine.webm", "--force")
}

func TestVideoIsMadeOfAnimationsAndRareContainers(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=64x48:d=1 a.gif a.apng a.mjpeg -c:v mpeg2video a.wtv")
	for _, name := range []string{"a.gif", "a.apng", "a.mjpeg", "a.wtv"} {
		if _, frames := decodeY4M(t, expect(t, exitOK, name+" - -s 1 --format y4m").stdout); len(frames) != 25 {
			t.Errorf("%s gave %d frames", name, len(frames))
		}
	}
}

func TestVideoLossesAreNamed(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"-t 0.1 -pix_fmt yuva420p in.webm")
	expect(t, exitOK, "in.webm -", "transparency", "sound")
}

func TestVideoThatIsLossyGetsTheCompressedHint(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"-frames:v 1 -crf 35 in.mp4")
	stream := tool(t, "ffmpeg", "-i in.mp4 -f yuv4mpegpipe -")
	told := through(t, stream, "--source compressed")
	if expect(t, exitOK, "in.mp4 - --source photo").stdout != told || through(t, stream, "") == told {
		t.Error("the hint should go to the lossy file, and not to Y4M")
	}
}

func TestVideoNamesStayNames(t *testing.T) {
	scratch(t)
	const name = "-i concat:映画 é #1 100%d [a,b];'.mp4"
	tool(t, "ffmpeg", pattern+tone+"-t 0.1", "file:"+name)
	folder := "-f pipe:%d #1?'"
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	piped(t, nil, "--", name, folder).check(t, exitOK)
	expectSameTiming(t, probeMovie(t, name), probeMovie(t, filepath.Join(folder, name)))
	expectFiles(t, ".", name, folder+"/"+name)
}

func TestVideoFailuresLeaveTheOldOutput(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, []byte("old"), "out/a.mp4")
	tool(t, "ffmpeg", pattern+tone+"a.mp4 -vn sound.mp4")
	expect(t, exitFailure, "a.mp4 out/a.mp4", "--force")
	imagetest.WriteFile(t, []byte("ffconcat version 1.0\nfile a.mp4\n"), "list.ts")
	expect(t, exitFailure, "list.ts out/a.mp4 --force", "nor a video")
	expect(t, exitFailure, "sound.mp4 out/a.mp4 --force", "no video stream")
	expect(t, exitFailure, "a.mp4 out/a.mp4 --force --filter nothing", "--filter: ", "nothing")
	for _, options := range []string{"-c:v nothing", "-c:a nothing"} {
		piped(t, nil, "a.mp4", "out/a.mp4", "--force", "--encode", options).check(t, exitFailure, "encoder 'nothing'")
	}
	expectFiles(t, "out", "a.mp4")
	if string(imagetest.ReadFile(t, "out/a.mp4")) != "old" {
		t.Error("the old output changed")
	}
}

func TestVideoWithARareMatrixKeepsIt(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+"-frames:v 2 -vf format=yuv444p,setparams=colorspace=ycgco -colorspace ycgco in.mkv")
	expect(t, exitOK, "in.mkv out.mp4 --filter hflip")
	if got := probeMovie(t, "out.mp4").track("video"); got.Matrix != "ycgco" || got.Pixels != "yuv420p" {
		t.Errorf("got %+v", got)
	}
}

func TestVideoLeavesOutWhereItWasTaken(t *testing.T) {
	scratch(t)
	const place = "+48.8577+002.2950/"
	imagetest.WriteFile(t, []byte("1\n00:00:00,000 --> 00:00:00,300\n[latitude: 48.8577]\n"), "flight.srt")
	tool(t, "ffmpeg", pattern+"-i flight.srt -c:s mov_text -metadata title=Trip -metadata location="+place+" in.mp4")
	for flags, want := range map[string]struct {
		title, place string
		streams      int
	}{"": {"Trip", "", 1}, "--metadata all": {"Trip", place, 2}, "--metadata none": {"", "", 1}} {
		said := expect(t, exitOK, "in.mp4 out.mkv "+flags).stderr
		got := probeMovie(t, "out.mkv")
		tags := got.Format.Tags
		if tags.Title != want.title || tags.Location != want.place || len(got.Streams) != want.streams {
			t.Errorf("%q gave %+v and %d streams", flags, tags, len(got.Streams))
		}
		if strings.Contains(string(imagetest.ReadFile(t, "out.mkv")), "48.85") != (want.place != "") {
			t.Errorf("%q: the place is in the file, or is missing from it", flags)
		}
		if flags == "" && strings.Count(said, "--metadata all keeps it") != 2 {
			t.Errorf("it said %q", said)
		}
	}
}
