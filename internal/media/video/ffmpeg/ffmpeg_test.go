package ffmpeg

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/video/ratio"
)

func TestMessagesAreParsedHoweverTheyArrive(t *testing.T) {
	const text = "[info] Stream mapping:\n" +
		"[vist#0:0/h264 @ 0x1] [dec:h264 @ 0x2] [error] Decoding error: Invalid data.\r\n" +
		"x264 [info]: chatter\n"
	want := []Line{
		{"", "info", "Stream mapping:"},
		{"dec:h264", "error", "Decoding error: Invalid data"},
		{"", "", "x264 [info]: chatter"},
	}
	for cut := range len(text) {
		var got []Line
		l := log{onLine: func(line Line) { got = append(got, line) }}
		_, _ = l.Write([]byte(text[:cut]))
		_, _ = l.Write([]byte(text[cut:]))
		if !slices.Equal(got, want) || l.writeFailed || l.summary().Error() != want[1].Text {
			t.Fatalf("cut at %d, it gave %q and %v", cut, got, l.summary())
		}
	}
}

func TestAFullDiskIsAFailureAfterAnyOtherErrors(t *testing.T) {
	var l log
	_, _ = l.Write([]byte("[error] a\n[error] b\n[error] c\n[error] d\n"))
	_, _ = l.Write([]byte("[error] Error writing trailer of file:x: full\n"))
	if !l.writeFailed || l.summary().Error() != "a; b; d; Error writing trailer of x: full" {
		t.Errorf("got %v, %v", l.writeFailed, l.summary())
	}
}

func TestOptionsArePairedWithTheirValues(t *testing.T) {
	words := strings.Fields("-an -vcodec ffv1 -flags -global_header -vf hflip -codec:s copy -filter:v:0 vflip -t")
	options := ParseOptions(words)
	chain, rest := options.TakeFilters("v")
	if !slices.Equal(options.Args(), words) || chain != "vflip" || len(rest) != 5 {
		t.Errorf("got %q, then %q and %q", options, chain, rest)
	}
	if !options.Has("c", "v") || !options.Has("c", "s") || options.Has("c", "a") || !options.Has("an", "") {
		t.Errorf("%q has other names", options)
	}
}

func TestANameAmongOptionsIsStray(t *testing.T) {
	for line, want := range map[string]string{
		"-c:v ffv1 -an":             "",
		"-fix_sub_duration -crf 18": "",
		"out.mp4":                   "out.mp4",
		"-an out.mp4 -crf 18":       "out.mp4",
		"-bf -1 out.mp4":            "out.mp4",
	} {
		if got := ParseOptions(strings.Fields(line)).Stray(); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestQuarterTurnsAreReadFromTheDisplayMatrix(t *testing.T) {
	const layout = "\n00000000: %12d %11d 0\n00000001: %12d %11d 0\n00000002: 0 0 1073741824\n"
	for m, want := range map[[4]int]string{
		{-1, 0, 0, -1}: "",
		{0, 1, -1, 0}:  "transpose=clock",
		{0, -1, 1, 0}:  "transpose=cclock",
		{0, 1, 1, 0}:   "transpose=cclock_flip",
		{0, -1, -1, 0}: "transpose=clock_flip",
	} {
		matrix := fmt.Sprintf(layout, m[0]<<16, m[1]<<16, m[2]<<16, m[3]<<16)
		s := Stream{SideData: []struct{ DisplayMatrix string }{{""}, {matrix}}}
		if got := s.QuarterTurn(); got != want {
			t.Errorf("%v gave %q", m, got)
		}
	}
}

func TestOnlyKnownFiltersAreFramewise(t *testing.T) {
	for chain, want := range map[string]bool{
		"": true, "crop=iw-16:ih:8:0, format=nv12,hwupload": true,
		"crop=64:48:n:0": false, "crop=x=t*2": false, "hqdn3d": false, "hflip,fps=24": false, "crop=8:8;[a]null": false,
	} {
		if IsFramewise(chain) != want {
			t.Errorf("%q: want %v", chain, want)
		}
	}
}

func FuzzPacketLines(f *testing.F) {
	f.Add("0,9000,N/A,3600,188,K_,")
	f.Add("7,N/A,N/A,N/A,N/A,__")
	file := &File{Streams: []Stream{{Tick: ratio.New(1, 90000)}}}
	f.Fuzz(func(t *testing.T, line string) {
		if p, ok := file.parsePacket(line); ok && (p.Stream < 0 || p.Ordered && !p.Timed) {
			t.Errorf("got %+v", p)
		}
	})
}
