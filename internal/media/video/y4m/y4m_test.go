package y4m

import (
	"bytes"
	"errors"
	"image"
	"io"
	"strings"
	"testing"

	"twofold/internal/media/video/ratio"
	"twofold/internal/pixels/frame"
)

func TestHeadersAsProgramsWriteThem(t *testing.T) {
	usual := Header{
		Size: image.Pt(4, 2), Rate: ratio.New(25, 1), Aspect: ratio.One,
		Format: frame.Format{Layout: frame.YCbCr420, Depth: 8, Matrix: frame.BT601, Siting: frame.Center},
	}
	for _, parameters := range []string{
		"W4 H2", "H2  W4 C420 F0:0 A0:0 I?",
		"W4 H2 F25:1 Ip A1:1 C420jpeg XYSCSS=420JPEG XCOLORRANGE=LIMITED", "W4 H2 XLENGTH=9\r",
	} {
		r, err := NewReader(strings.NewReader(Magic + parameters + "\nFRAME Ip\n123456789abc"))
		if err != nil || r.Header != usual {
			t.Fatalf("%q gave %+v, %v", parameters, r, err)
		}
		f := frame.New(r.Format, r.Size)
		if _, err := r.Read(f); err != nil || string(f.Row(2, 0)) != "bc" {
			t.Errorf("%q: the last row is %q, %v", parameters, f.Row(2, 0), err)
		}
		if _, err := r.Read(f); !errors.Is(err, io.EOF) {
			t.Errorf("%q ends with %v", parameters, err)
		}
	}
}

func TestBadHeadersNameTheCause(t *testing.T) {
	for parameters, message := range map[string]string{
		"W4\n": "size", "W-4 H2\n": "size", "W4 H2 F25\n": "frame rate", "W4 H2 A1:0\n": "pixel aspect",
		"W4 H2 Cmono\n": "mono", "W4 H2": "no end", strings.Repeat("X", 1<<16): "no end",
	} {
		_, err := NewReader(strings.NewReader(Magic + parameters))
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%.20q gave %v", parameters, err)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	const header, picture = Magic + "W3 H1\n", "FRAME\n1234567"
	for length := range 2*len(picture) + 1 {
		r, err := NewReader(strings.NewReader(header + (picture + picture)[:length]))
		for err == nil {
			_, err = r.Read(frame.New(r.Format, r.Size))
		}
		if errors.Is(err, io.EOF) != (length%len(picture) == 0) {
			t.Errorf("after %d bytes: %v", length, err)
		}
	}
}

func TestReadingGoesOnAfterJunkAndAJoin(t *testing.T) {
	const header = Magic + "W3 H1\n"
	r, err := NewReader(strings.NewReader(header + "FRAME\n1234567ju\nnkFRAME\nabcdefg" + header + "FRAME\nABCDEFG"))
	if err != nil {
		t.Fatal(err)
	}
	f := frame.New(r.Format, r.Size)
	for i, want := range []struct {
		luma    string
		skipped int64
	}{{"123", 0}, {"abc", 5}, {"ABC", 0}} {
		if skipped, err := r.Read(f); err != nil || skipped != want.skipped || string(f.Row(0, 0)) != want.luma {
			t.Errorf("frame %d is %q after %d bytes, %v", i, f.Row(0, 0), skipped, err)
		}
	}
}

func TestALongHeaderStillFitsOldFFmpeg(t *testing.T) {
	h := Header{Size: image.Pt(3840, 2160), Rate: ratio.New(60000, 1001), Aspect: ratio.New(4739, 5760)}
	h.Format = frame.Format{Layout: frame.YCbCr420, Depth: 8}
	if line := h.Line("XTWOFOLD=00000000"); len(line) > maxHeader || !strings.HasSuffix(line, " XTWOFOLD=00000000\n") {
		t.Errorf("got %q", line)
	}
}

// Whatever can be read is written so that it reads the same.
func FuzzRoundTrip(f *testing.F) {
	f.Add("W3 H3 F30000:1001 A10:11 C420paldv XCOLORRANGE=FULL\nFRAME\n" + strings.Repeat("ab", 9))
	f.Add("W1 H2 C422p10\nFRAME\n0123456789ab")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := NewReader(strings.NewReader(Magic + text))
		if err != nil || FrameBytes(r.Format, r.Size) > len(text) {
			return
		}
		first, second := frame.New(r.Format, r.Size), frame.New(r.Format, r.Size)
		if _, err := r.Read(first); err != nil {
			return
		}
		written := bytes.NewBufferString(r.Line("XMARK"))
		if err := NewWriter(written).Write(first); err != nil {
			t.Fatal(err)
		}
		again, err := NewReader(written)
		if err == nil {
			_, err = again.Read(second)
		}
		r.Interlaced, r.BottomFirst = false, false
		if err != nil || again.Header != r.Header {
			t.Fatalf("%+v became %+v, %v", r.Header, again, err)
		}
		for p := range first.Planes {
			if !bytes.Equal(first.Planes[p].Pix, second.Planes[p].Pix) {
				t.Errorf("plane %d changed", p)
			}
		}
	})
}
