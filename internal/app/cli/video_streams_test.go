package cli

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/pixels/frame"
)

// brightArea returns the bounds of what is not black.
func brightArea(f frame.Frame) (area image.Rectangle) {
	for y := range f.Size.Y {
		for x, sample := range f.Row(0, y) {
			if sample > 16 {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

func TestVideoFramesKeepTheirOwnSizeAndShape(t *testing.T) {
	scratch(t)
	const lossless = " -frames:v 6 -c:v libx264 -qp 0 "
	const lit = "-f lavfi -i testsrc2=96x48,loop=-1:1,lutyuv=y=val/2+64"
	tool(t, "ffmpeg", lit+" -vf scale=32:16"+lossless+"small.ts"+lossless+"large.ts"+
		" -vf scale=24:48,setsar=2"+lossless+"square.ts")
	join(t, "in.ts", "small.ts", "large.ts", "square.ts")
	header, frames := decodeY4M(t, expect(t, exitOK, "in.ts -", "change in size or shape").stdout)
	if header.Size != image.Pt(192, 96) || len(frames) < 16 { // the decoder drops a frame at each change
		t.Fatalf("%d frames of %v", len(frames), header.Size)
	}
	for i, want := range map[int]image.Rectangle{0: frames[0].Bounds(), 15: image.Rect(48, 0, 144, 96)} {
		if got := brightArea(frames[i]); got != want {
			t.Errorf("frame %d fills %v", i, got)
		}
	}
	_, alone := decodeY4M(t, expect(t, exitOK, "large.ts -").stdout)
	if !math.IsInf(lumaPSNR(alone[:1], frames[8:]), 1) {
		t.Error("the large frames differ from those of a clip of their own")
	}
}

func TestVideoFramesKeepTheirColoursWhenRangeOrMatrixChange(t *testing.T) {
	scratch(t)
	const bars = "-f lavfi -i pal75bars=128x32,format=rgb24"
	part := func(matrix, tag, colourRange, name string) string {
		return " -vf scale=out_color_matrix=" + matrix + ":out_range=" + colourRange + ",format=yuv420p" +
			" -colorspace " + tag + " -color_range " + colourRange + " -frames:v 8 -c:v libx264 -qp 0 " + name
	}
	tool(t, "ffmpeg", bars+part("bt709", "bt709", "tv", "a.ts")+part("bt601", "smpte170m", "tv", "b.ts")+
		part("bt709", "bt709", "pc", "c.ts")+part("bt601", "smpte170m", "pc", "d.ts"))
	join(t, "in.ts", "a.ts", "b.ts", "c.ts", "d.ts", "a.ts")
	piped(t, nil, append(strings.Fields("in.ts out.mkv "+plain), "--encode", "-c:v ffv1")...).check(t, exitOK)
	const middles = ",scale=8:1:flags=neighbor"
	const bytes = 8 * 3
	want := shown(t, "a.ts", byTags, middles)[:bytes]
	for i, got := range slices.Collect(slices.Chunk(shown(t, "out.mkv", byTags, middles), bytes)) {
		if !slices.EqualFunc(want, got, func(x, y byte) bool { return max(x, y)-min(x, y) <= 3 }) {
			t.Errorf("in frame %d the bars went from %v to %v", i, want, got)
		}
	}
}

// clapper is an input with a flash and a beep at 0.6 of every second. Picture and sound last so many seconds.
func clapper(picture, sound string) string {
	return `-f lavfi -i color=s=64x48:r=25:d=` + picture +
		`,geq=16+200*eq(mod(N\,25)\,15):128:128,noise=alls=6:allf=t ` +
		`-f lavfi -i aevalsrc=sin(3000*t)*between(mod(t\,1)\,0.6\,0.64):s=48000:d=` + sound + " "
}

// claps returns when the flashes and the beeps come. The sound is timed by counting samples, as simple players do.
func claps(t *testing.T, name string) (flashes, beeps []float64) {
	t.Helper()
	m := probeMovie(t, name)
	for i, level := range tool(t, "ffmpeg", "-i "+name+" -fps_mode passthrough -s 1x1 -pix_fmt gray -f rawvideo -") {
		if level > 128 {
			flashes = append(flashes, m.track("video").times[i])
		}
	}
	samples := tool(t, "ffmpeg", "-i "+name+" -ac 1 -ar 8000 -f s16le -")
	start := max(m.track("audio").times[0], 0)
	for i := 0; i < len(samples); i += 2 {
		time := start + float64(i/2)/8000
		if int16(binary.LittleEndian.Uint16(samples[i:])) > 10000 && (beeps == nil || time > beeps[len(beeps)-1]+0.1) {
			beeps = append(beeps, time)
		}
	}
	return flashes, beeps
}

func expectClaps(t *testing.T, name string, want ...float64) {
	t.Helper()
	near := func(tolerance float64) func(a, b float64) bool {
		return func(a, b float64) bool { return math.Abs(a-b) < tolerance }
	}
	flashes, beeps := claps(t, name)
	if !slices.EqualFunc(flashes, want, near(0.1)) || !slices.EqualFunc(flashes, beeps, near(0.04)) {
		t.Errorf("%s has flashes at %.3f and beeps at %.3f, want both at %v", name, flashes, beeps, want)
	}
}

func TestVideoThatWasJoinedOrPausedStaysInStep(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", clapper("1", "1")+"-c:v mpeg2video -bf 2 -c:a ac3 -f vob a.vob -c:v libx264 -c:a aac a.ts "+
		"-c:v libx264 -c:a aac -output_ts_offset 3600 later.ts")
	tool(t, "ffmpeg", clapper("1", "0.7")+"short.ts")
	join(t, "joined.vob", "a.vob", "a.vob", "a.vob")
	join(t, "paused.ts", "a.ts", "later.ts", "a.ts")
	join(t, "gaps.ts", "short.ts", "short.ts", "short.ts")
	for in, out := range map[string]string{"joined.vob": "a.mp4", "paused.ts": "b.mkv", "gaps.ts": "c.mp4"} {
		said := expect(t, exitOK, in+" "+out+" -s 1", "3 parts").stderr
		expectClaps(t, out, 0.6, 1.6, 2.6)
		if frames := len(probeMovie(t, out).track("video").times); frames != 75 {
			t.Errorf("%s gave %d frames", in, frames)
		}
		if strings.Contains(said, "converted") != (in == "gaps.ts") {
			t.Errorf("for %s it said %q", in, said)
		}
	}
	expect(t, exitOK, "paused.ts part.mp4 -s 1 --start 1.4 --duration 1.4")
	expectClaps(t, "part.mp4", 0.2, 1.2)
}

func TestVideoWhoseStreamsStartApartStaysInStep(t *testing.T) {
	scratch(t)
	const fromZero = " -muxdelay 0 -fps_mode passthrough -c:v libx264 -bf 0 "
	tool(t, "ffmpeg", clapper("1", "1")+"-af atrim=0.3"+fromZero+"sound.ts -vf trim=0.3"+fromZero+"picture.ts")
	for _, name := range []string{"sound.ts", "picture.ts"} {
		expect(t, exitOK, name+" out.mkv -s 1")
		expectClaps(t, "out.mkv", 0.6)
	}
}

func TestVideoThatStartsBetweenKeyFramesIsNotDamaged(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", clapper("1", "1")+"-c:v libx264 -qp 10 -g 10 -sc_threshold 0 -c:a aac -pes_payload_size 0 a.ts "+
		"-c:v libx264 -x264-params open-gop=1:keyint=8:b-adapt=0:scenecut=0 a.mkv")
	whole := imagetest.ReadFile(t, "a.ts")
	imagetest.WriteFile(t, whole[len(whole)/5/188*188+77:], "capture.ts")
	expect(t, exitOK, "capture.ts out.mp4 -s 1")
	flashes, _ := claps(t, "out.mp4")
	expectClaps(t, "out.mp4", flashes...)
	if frames := len(probeMovie(t, "out.mp4").track("video").times); frames != 15 || len(flashes) != 1 {
		t.Errorf("%d frames, and flashes at %v", frames, flashes)
	}
	tool(t, "ffmpeg", "-ss 0.4 -i a.mkv -c copy cut.mkv")
	expect(t, exitOK, "cut.mkv -")
}

func TestVideoStreamIsTheOneThatAPlayerShows(t *testing.T) {
	scratch(t)
	const both = "-f lavfi -i color=s=32x16:d=0.1 -f lavfi -i color=s=64x32:d=0.1 "
	tool(t, "ffmpeg", both+"-map 0 -map 1 largest.ts -map 1 -map 0 -disposition:0 0 -disposition:1 default default.mkv")
	for name, want := range map[string]int{"largest.ts": 64, "default.mkv": 32} {
		if header, _ := decodeY4M(t, expect(t, exitOK, name+" - -s 1").stdout); header.Size.X != want {
			t.Errorf("%s gave %v", name, header.Size)
		}
	}
}

func TestVideoSoundAlwaysFits(t *testing.T) {
	scratch(t)
	cases := []struct {
		options, in, out, codec string
		channels                int
	}{
		{"-c:a ac3 -ac 6", "surround.mkv", "a.webm", "opus", 6},
		{"-c:a aac -mpegts_flags latm", "latm.ts", "b.mp4", "aac", 1},
		{"-c:a libmp3lame -ar 11025", "mp3.avi", "c.mp4", "aac", 1},
		{"-c:a pcm_dvd -ac 2 -ar 48000 -f vob", "lpcm.vob", "d.mkv", "flac", 2},
		{"-c:a adpcm_ima_qt", "ima.mov", "e.ts", "aac", 1}, // which that muxer would store as nameless data
	}
	recipe := pattern + tone
	for _, c := range cases {
		recipe += c.options + " " + c.in + " "
	}
	tool(t, "ffmpeg", recipe)
	for _, c := range cases {
		expect(t, exitOK, c.in+" "+c.out+" -s 1", "does not fit this container, and is converted")
		got := probeMovie(t, c.out).track("audio")
		if got.Codec != c.codec || got.Channels != c.channels || got.times == nil {
			t.Errorf("%s gave %+v", c.in, got)
		}
	}
}

func TestVideoSoundThatCannotBeDecodedIsLeftOut(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"-map 0 -map 1 -map 1 -c:a:0 alac -c:a:1 aac in.mov")
	spatial := strings.ReplaceAll(string(imagetest.ReadFile(t, "in.mov")), "alac", "apac")
	imagetest.WriteFile(t, []byte(spatial), "in.mov")
	expect(t, exitOK, "in.mov out.mov -s 1", "stream 1 (", "cannot be decoded, and is left out")
	if got := probeMovie(t, "out.mov"); len(got.Streams) != 2 || got.track("audio").Codec != "aac" {
		t.Errorf("got %+v", got.Streams)
	}
}

func TestVideoDamageIsNamedAndDiscardsNothing(t *testing.T) {
	scratch(t)
	names := []string{"a.mp4", "a.mkv", "a.avi", "a.ts", "a.flv", "a.ogv", "a.wmv", "a.mpg"}
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=64x48:d=8,noise=alls=9:allf=t -f lavfi -i sine=d=8 -movflags faststart "+
		strings.Join(names, " "))
	expectDamage := func(content []byte, least, most int, message string) {
		t.Helper()
		imagetest.WriteFile(t, content, "in")
		_, frames := decodeY4M(t, expect(t, exitDamaged, "in - -s 1", message).stdout)
		if len(frames) < least || len(frames) > most {
			t.Errorf("%s: %d frames", message, len(frames))
		}
	}
	for _, name := range names {
		whole := imagetest.ReadFile(t, name)
		expectDamage(whole[:len(whole)*3/4+1], 100, 180, "cut off at 0:00:0")
	}
	scratched := imagetest.ReadFile(t, "a.mpg")
	for at := len(scratched) * 6 / 10; at < len(scratched)*65/100; at += 500 {
		copy(scratched[at:], "scratch\x00\x00")
	}
	imagetest.WriteFile(t, scratched, "in")
	said := expect(t, exitDamaged, "in out.mkv -s 1").stderr
	got := probeMovie(t, "out.mkv")
	if !regexp.MustCompile(`damaged near 0:00:0[45]`).MatchString(said) || len(got.track("video").times) < 195 {
		t.Errorf("%d frames; it said %q", len(got.track("video").times), said)
	}
	expect(t, exitOK, "in - -s 1 --duration 1")
}

// ffmpeg finds the next packet in these containers by itself, and its decoder never learns of the loss.
func TestVideoThatLostWholePacketsIsDamaged(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=64x48:d=3 -c:v mjpeg a.avi -g 1 a.wmv")
	avi, asf := imagetest.ReadFile(t, "a.avi"), imagetest.ReadFile(t, "a.wmv")
	middle := len(avi) / 2
	clear(avi[middle+bytes.Index(avi[middle:], []byte("00dc")):][:8])
	clear(asf[len(asf)/2:][:len(asf)/10])
	for _, content := range [][]byte{avi, asf} {
		imagetest.WriteFile(t, content, "in")
		expect(t, exitDamaged, "in - -s 1", "damaged near 0:00:01.")
	}
}

func TestVideoAsBareH264ThatLostAKeyFrameIsDamaged(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=64x48:d=4 -x264-params keyint=70:b-adapt=0:scenecut=0 a.h264")
	whole := imagetest.ReadFile(t, "a.h264")
	const keySlice, start = "\x00\x00\x01\x65", "\x00\x00\x01"
	key := bytes.LastIndex(whole, []byte(keySlice))
	next := key + 1 + bytes.Index(whole[key+1:], []byte(start))
	imagetest.WriteFile(t, append(whole[:key:key], whole[next:]...), "lost.h264")
	expect(t, exitOK, "a.h264 - -s 1")
	expect(t, exitDamaged, "lost.h264 - -s 1", "frames are missing")
}

func TestVideoThatFFmpegReadsOnlyToAJoinSaysSo(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", pattern+tone+"a.ogv b.ogv a.mp4 b.mp4 a.wmv b.wmv")
	for _, extension := range []string{".ogv", ".mp4", ".wmv"} {
		join(t, "in", "a"+extension, "b"+extension)
		expect(t, exitDamaged, "in - -s 1", "another recording is joined on")
	}
	tool(t, "ffmpeg", "-f lavfi -i testsrc2=64x48:d=1 c.ogv d.ogv")
	join(t, "in", "c.ogv", "d.ogv")
	if _, frames := decodeY4M(t, expect(t, exitDamaged, "in - -s 1").stdout); len(frames) <= 25 {
		t.Errorf("Ogg without sound gave %d frames", len(frames))
	}
}

func TestVideoPartHasTheFramesAndSoundOfTheWhole(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", clapper("9", "9")+"-g 30 in.mp4")
	_, whole := decodeY4M(t, expect(t, exitOK, "in.mp4 - -s 1").stdout)
	_, part := decodeY4M(t, expect(t, exitOK, "in.mp4 - -s 1 --start 7.2 --duration 0.8").stdout)
	if len(part) != 20 || !math.IsInf(lumaPSNR(part, whole[180:]), 1) {
		t.Errorf("%d frames, or other ones", len(part))
	}
	for _, name := range []string{"copied.mkv", "converted.webm"} {
		expect(t, exitOK, "in.mp4 "+name+" -s 1 --start 7.2 --duration 0.8")
		expectClaps(t, name, 0.4)
		if duration := probeMovie(t, name).Format.Duration; math.Abs(duration-0.8) > 0.05 {
			t.Errorf("%s lasts %v s", name, duration)
		}
	}
}

func TestVideoOfAStillScreenKeepsItsGaps(t *testing.T) {
	scratch(t)
	tool(t, "ffmpeg", `-f lavfi -i testsrc2=64x48:r=10:d=34 -f lavfi -i sine=d=34:r=8000 -c:a aac `+
		`-fps_mode passthrough -vf select=lt(n\,3)+eq(n\,100)+between(n\,200\,209)+eq(n\,330) in.mkv`)
	if said := expect(t, exitOK, "in.mkv out.mp4").stderr; said != "" {
		t.Errorf("it said %q", said)
	}
	expectSameTiming(t, probeMovie(t, "in.mkv"), probeMovie(t, "out.mp4"))
	expect(t, exitOK, "in.mkv out.mp4 -s 1 --start 18 --duration 2.3")
	got := probeMovie(t, "out.mp4")
	frames, sound := got.track("video").times, got.track("audio").times
	if len(frames) < 3 || frames[0] != 0 || frames[1] < 2 || len(sound) < 17 || got.Format.Duration > 2.5 {
		t.Errorf("the part lasts %v s, with frames at %v and sound at %v", got.Format.Duration, frames, sound)
	}
}

func TestVideoFilterComesBeforeTheNetwork(t *testing.T) {
	scratch(t)
	const filter = "crop=40:32,fps=15"
	tool(t, "ffmpeg", pattern+"-c:v ffv1 in.nut -c:v ffv1 -vf "+filter+" filtered.nut")
	if expect(t, exitOK, "in.nut - --filter "+filter).stdout != expect(t, exitOK, "filtered.nut -").stdout {
		t.Error("the bytes differ from those of a clip that ffmpeg has filtered")
	}
}

func TestVideoAsMatroskaGoesToAPipeWithItsSound(t *testing.T) {
	scratch(t)
	t.Setenv("TMPDIR", t.TempDir())
	tool(t, "ffmpeg", clapper("1", "1")+"in.mp4")
	imagetest.WriteFile(t, []byte(expect(t, exitOK, "in.mp4 - -f mkv -s 1").stdout), "out.mkv")
	expectClaps(t, "out.mkv", 0.6)
	expectFiles(t, os.TempDir())
}

func TestVideoFolderIsDoneInSharesAndOnlyOnce(t *testing.T) {
	scratch(t)
	imagetest.WriteFile(t, nil, "season/notes.txt")
	tool(t, "ffmpeg", pattern+"season/1.mp4 season/2.avi")
	expect(t, exitOK, "season out --format mkv --shard 1/2", "1 written")
	expect(t, exitOK, "season out --format mkv", "1 written, 1 already finished")
	expectFiles(t, "out", "1.mkv", "2.mkv")
}
