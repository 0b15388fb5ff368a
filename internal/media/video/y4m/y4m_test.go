package y4m

import (
	"bytes"
	"errors"
	"image"
	"io"
	"strings"
	"testing"

	"twofold/internal/pixels/frame"
)

func TestHeadersAsProgramsWriteThem(t *testing.T) {
	usual := Header{
		Size: image.Pt(4, 2), Rate: Ratio{25, 1}, Aspect: Ratio{1, 1},
		Format: frame.Format{Layout: frame.YCbCr420, Depth: 8, Matrix: frame.BT601, Siting: frame.Center},
	}
	for _, parameters := range []string{
		"W4 H2", "H2  W4 C420 F0:0 A0:0 I?", "W4 H2 F25:1 Ip A1:1 C420jpeg XYSCSS=420JPEG XCOLORRANGE=LIMITED", "W4 H2 XLENGTH=9\r",
	} {
		r, err := NewReader(strings.NewReader(Magic + parameters + "\nFRAME Ip\n123456789abc"))
		if err != nil || r.Header != usual {
			t.Fatalf("%q gave %+v, %v", parameters, r, err)
		}
		f := frame.New(r.Format, r.Size)
		if err := r.Read(f); err != nil || string(f.Row(2, 0)) != "bc" || r.Read(f) != io.EOF { //nolint:errorlint // it must be bare
			t.Errorf("%q: the last row is %q, %v", parameters, f.Row(2, 0), err)
		}
	}
}

func TestBadHeadersNameTheCause(t *testing.T) {
	for parameters, message := range map[string]string{
		"W4\n": "size", "W-4 H2\n": "size", "W4 H2 F25\n": "frame rate", "W4 H2 A1:0\n": "pixel aspect",
		"W4 H2 Cmono\n": "mono", "W4 H2": "no end", strings.Repeat("X", 1<<16): "no end",
	} {
		if _, err := NewReader(strings.NewReader(Magic + parameters)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%.20q gave %v", parameters, err)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	const header, picture = Magic + "W3 H1\n", "FRAME\n1234567"
	for length := range 2*len(picture) + 1 {
		r, err := NewReader(strings.NewReader(header + (picture + picture)[:length]))
		for err == nil {
			err = r.Read(frame.New(r.Format, r.Size))
		}
		if errors.Is(err, io.EOF) != (length%len(picture) == 0) {
			t.Errorf("after %d bytes: %v", length, err)
		}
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
		var written bytes.Buffer
		if r.Read(first) != nil || NewWriter(&written, r.Header).Write(first) != nil {
			return
		}
		again, err := NewReader(&written)
		if r.Interlaced = false; err != nil || again.Header != r.Header || again.Read(second) != nil {
			t.Fatalf("%+v became %+v, %v", r.Header, again, err)
		}
		for p := range first.Planes {
			if !bytes.Equal(first.Planes[p].Pix, second.Planes[p].Pix) {
				t.Errorf("plane %d changed", p)
			}
		}
	})
}
