package video

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"strings"
	"testing"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/ratio"
)

func TestRoutesDoubleOnlyWhatTheyMust(t *testing.T) {
	dvd := image.Pt(720, 480)
	for target, want := range map[image.Point]string{
		{720, 480}:   "[(720,480)]",
		{1440, 960}:  "[(720,480) (1440,960)]",
		{800, 540}:   "[(720,480) (1440,960) (800,540)]",
		{1920, 1080}: "[(720,480) (1440,960) (1920,1080)]",
		{2160, 1440}: "[(720,480) (1440,960) (2880,1920) (2160,1440)]",
		{5760, 240}:  "[(720,480) (720,240) (1440,480) (1440,240) (2880,480) (2880,240) (5760,480) (5760,240)]",
	} {
		if got := fmt.Sprint(route(dvd, target, false)); got != want {
			t.Errorf("to %v: %s", target, got)
		}
	}
	if got := fmt.Sprint(route(dvd, dvd, true)); got != "[(720,480) (1440,960) (720,480)]" {
		t.Errorf("a network that restores gets %s", got)
	}
}

func TestTheCanvasHoldsEveryLookAtItsShape(t *testing.T) {
	wide := look{Size: image.Pt(720, 576), Aspect: ratio.New(64, 45)}
	narrow := look{Size: image.Pt(720, 576), Aspect: ratio.New(16, 15)}
	square := func(x, y int) look { return look{Size: image.Pt(x, y), Aspect: ratio.One} }
	for want, looks := range map[string][]look{
		"(720,576) (90,0)-(630,576)":  {wide, narrow},
		"(960,576) (0,0)-(960,576)":   {narrow, wide},
		"(1280,720) (0,0)-(1280,720)": {square(1280, 720), square(854, 480)},
		"(640,640) (140,0)-(500,640)": {square(640, 360), square(360, 640)},
	} {
		c := canvas(looks)
		if got := fmt.Sprint(c.Size, looks[1].placeIn(c, c.Size)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyLostPixelsAreDamage(t *testing.T) {
	for _, c := range []struct {
		codec, level, text string
		want               bool
	}{
		{"h264", "error", "mmco: unref short failure", false},
		{"h264", "info", "concealing 12 DC, 12 AC, 12 MV errors in P frame", true},
		{"h264", "error", "co located POCs unavailable", false},
		{"mjpeg", "error", "unable to decode APP fields: Invalid data found when processing input", false},
		{"mjpeg", "warning", "EOI missing, emulating", false},
		{"ffv1", "error", "slice CRC mismatch 1F", true},
	} {
		if tellsOfDamage(ffmpeg.Line{Source: c.codec, Level: c.level, Text: c.text}, c.codec) != c.want {
			t.Errorf("%q: want %v", c.text, c.want)
		}
	}
}

func TestDamageIsListedBrieflyAndOnlyForTheSpan(t *testing.T) {
	var d damage
	for minute := range 8 {
		d.add(time.Duration(minute)*time.Minute, "a reason")
		d.add(time.Duration(minute)*time.Minute+time.Second, "another")
	}
	d.cutOff(time.Hour, "the end")
	const want = "it is damaged near 0:00:00.0, 0:01:00.0, 0:02:00.0, 0:03:00.0, 0:04:00.0, and 3 more (a reason) " +
		"and cut off at 1:00:00.0 (the end)"
	if err := d.within(clock.Span{To: clock.Forever}); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	if err := d.within(clock.Span{From: 10 * time.Minute, To: 20 * time.Minute}); err != nil {
		t.Errorf("got %v", err)
	}
}

func TestReferencesMayBeMissingJustAfterACut(t *testing.T) {
	complaints := []ffmpeg.Line{{Text: "Could not find ref with POC 4"}, {Text: "co located POCs unavailable"}}
	for sinceStart, want := range map[time.Duration]int{0: 0, time.Second / 5: 1, 2 * time.Second: 2} {
		var d damage
		if d.addComplaints(time.Minute, sinceStart, complaints); d.Count != want {
			t.Errorf("%v after the start, %d complaints count", sinceStart, d.Count)
		}
	}
}

func section(content string) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader([]byte(content)), 0, int64(len(content)))
}

// tinyFiles holds the smallest whole file of some formats, and the lengths at which a cut of it cannot be seen.
var tinyFiles = map[string]struct {
	content  string
	lookFine func(length int) bool
}{
	"ogg": {
		"OggS\x00\x02" + strings.Repeat("\x00", 20) + "\x01\x02ab" +
			"OggS\x00\x04" + strings.Repeat("\x00", 20) + "\x01\x03abc",
		func(int) bool { return false },
	},
	"flv": {
		"FLV\x01\x01\x00\x00\x00\x09\x00\x00\x00\x00" +
			"\x09\x00\x00\x02" + strings.Repeat("\x00", 7) + "ab\x00\x00\x00\x0d",
		func(length int) bool { return length == flvHeader },
	},
	"avi":    {"RIFF\x06\x00\x00\x00AVI ab", func(length int) bool { return length < 8 }},
	"mpegts": {strings.Repeat("G"+strings.Repeat("-", 187), 3), func(length int) bool { return length == 2*188 }},
}

func TestEveryCutThatCanBeSeenIsFound(t *testing.T) {
	for format, file := range tinyFiles {
		for length := 1; length <= len(file.content); length++ {
			looksFine := length == len(file.content) || file.lookFine(length)
			if found := cutFinders[format](section(file.content[:length])); (found == "") != looksFine {
				t.Errorf("%s, after %d bytes: %q", format, length, found)
			}
		}
	}
}

// Any content is judged without a panic or an endless loop, and the lengths in a finding make sense.
func FuzzCutFinders(f *testing.F) {
	for _, file := range tinyFiles {
		f.Add(file.content)
	}
	f.Add("\x00\x00\x00\x01mdat\x00\x00\x00\x00\x00\x00\x00\x20")
	f.Add("RIFF\x1a\x00\x00\x00AVI LIST\x0e\x00\x00\x00movi00dc\x01\x00\x00\x00a\x00")
	f.Fuzz(func(t *testing.T, content string) {
		for format, find := range breakFinders {
			if offset := find(section(content)); offset < 0 || offset > int64(len(content)) {
				t.Errorf("%s: a break at %d", format, offset)
			}
		}
		for format, find := range cutFinders {
			var has, stated int
			_, err := fmt.Sscanf(find(section(content)), "it has %d bytes of %d", &has, &stated)
			if err == nil && (has != len(content) || stated <= has) {
				t.Errorf("%s: %d bytes of %d", format, has, stated)
			}
		}
	})
}
