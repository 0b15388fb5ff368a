package imagefile

import (
	"bytes"
	"errors"
	"hash/adler32"
	"image"
	"io"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/image/webp"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/seal"
)

func TestLosslessFormatsKeepChannelsAndDepth(t *testing.T) {
	const deep = "-depth 16 -blur 0x1 "
	for want, kind := range map[string]string{
		"srgb 8": "png24:-", "srgba 8": fade + "png32:-",
		"srgb 16": deep + "png48:-", "srgba 16": deep + fade + "png64:-",
		"gray 8": "-colorspace Gray png:-", "graya 8": "-colorspace Gray " + fade + "png:-",
		"gray 16": deep + "-colorspace Gray png:-", "graya 16": deep + "-colorspace Gray " + fade + "png:-",
	} {
		p := read(t, made(t, kind))
		for _, format := range []Format{PNG, TIFF} {
			file, warnings := write(t, p, format)
			got := imagetest.Convert(t, file, "- -format %[channels]_%z info:")
			if strings.Replace(string(got), "_", " ", 1) != want || warnings != nil {
				t.Errorf("%s %s came out as %s, with warnings %q", format, want, got, warnings)
			}
			expectClose(t, independent(t, file), pixels(t, p), 0, 0)
		}
		file, warnings := write(t, p, WebP)
		rounded := strings.HasSuffix(want, "16")
		if (len(warnings) == 1) != rounded {
			t.Errorf("WebP %s: warnings %q", want, warnings)
		}
		slack := float64(len(warnings)) * 1.5
		expectClose(t, independent(t, file), pixels(t, p), slack, slack)
	}
}

func TestPNGOfAnyShapeOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	whole := imagetest.Gradient(1001, 700, 50)
	for _, img := range []image.Image{
		imagetest.Gradient(1, 1, 0), imagetest.Gradient(200000, 2, 9), imagetest.Gradient(999, 400, 0),
		whole, whole.SubImage(image.Rect(5, 3, 12, 12)),
	} {
		runtime.GOMAXPROCS(1)
		file := encode(t, img, PNG)
		runtime.GOMAXPROCS(7)
		if !bytes.Equal(file, encode(t, img, PNG)) {
			t.Errorf("%v: the bytes depend on the cores", img.Bounds())
		}
		if !bytes.Equal(pixels(t, read(t, file)), pixels(t, Still(img))) {
			t.Errorf("%v: the pixels changed", img.Bounds())
		}
	}
}

func TestJoinAdler(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := imagetest.Profile("RGB ", 200000)
	for range 100 {
		whole := data[:random.IntN(len(data))]
		at := random.IntN(len(whole) + 1)
		got := joinAdler(adler32.Checksum(whole[:at]), adler32.Checksum(whole[at:]), len(whole)-at)
		if want := adler32.Checksum(whole); got != want {
			t.Fatalf("%d bytes cut at %d: %x, want %x", len(whole), at, got, want)
		}
	}
}

func TestProfileSurvivesEveryFormat(t *testing.T) {
	profile := imagetest.Profile("RGB ", 150000) // three JPEG segments
	p := Still(imagetest.Gradient(9, 7, 5))
	p.pages[0].profile = profile
	for _, format := range []Format{PNG, JPEG, WebP, TIFF, PNG} {
		file, _ := write(t, p, format)
		if !bytes.Equal(imagetest.Convert(t, file, "- icc:-"), profile) {
			t.Errorf("ImageMagick finds another profile in %s", format)
		}
		p = read(t, file)
	}
	path := imagetest.WriteFile(t, imagetest.Profile("RGB ", 1000), t.TempDir(), "p.icc")
	for _, format := range []Format{BMP, GIF} {
		got := read(t, made(t, "-profile "+path+" "+string(format)+":-")).pages[0].profile
		if !bytes.Equal(got, imagetest.ReadFile(t, path)) {
			t.Errorf("%s: read a profile of %d bytes", format, len(got))
		}
	}
}

func TestGreyProfileStaysOnlyOnGrey(t *testing.T) {
	p := Still(image.NewGray(image.Rect(0, 0, 4, 4)))
	p.pages[0].profile = imagetest.Profile("GRAY", 200)
	for format, kept := range map[Format]bool{PNG: true, JPEG: true, TIFF: true, WebP: false, GIF: false} {
		file, warnings := write(t, p, format)
		if (read(t, file).pages[0].profile != nil) != kept || (warnings == nil) != kept {
			t.Errorf("%s: want kept = %v; warnings %q", format, kept, warnings)
		}
	}
}

func TestColourChunks(t *testing.T) {
	plain := encode(t, imagetest.Gradient(4, 4, 0), PNG)
	linear, usual := pngChunk{"gAMA", bigEndian(uint32(100000))}, pngChunk{"gAMA", bigEndian(uint32(45455))}
	for _, c := range []struct {
		chunk    pngChunk
		warnings int
	}{{linear, 1}, {usual, 0}, {pngChunk{"sRGB", []byte{0}}, 0}, {pngChunk{"cICP", []byte{9, 16, 0, 1}}, 1}} {
		p := read(t, withChunks(plain, c.chunk))
		file, _ := write(t, p, PNG)
		if got := read(t, file).pages[0].chunks; !reflect.DeepEqual(got, []pngChunk{c.chunk}) {
			t.Errorf("%v became %v", c.chunk, got)
		}
		if _, warnings := write(t, p, JPEG); len(warnings) != c.warnings {
			t.Errorf("%v as JPEG: warnings %q", c.chunk, warnings)
		}
	}
}

func milliseconds(p *Picture) (delays []int) {
	for frame := range p.Frames {
		delays = append(delays, 1000*frame.delay.numerator/frame.delay.denominator)
	}
	return delays
}

func TestAnimationKeepsFramesAndTiming(t *testing.T) {
	p := read(t, made(t, patches+"gif:-"))
	want, plays := pixels(t, p), p.pages[0].plays
	for _, format := range []Format{PNG, WebP, GIF} {
		file, warnings := write(t, p, format)
		expectClose(t, independent(t, file), want, 0, 0)
		p = read(t, file)
		got := milliseconds(p)
		if !slices.Equal(got, []int{70, 200, 30, 500}) || p.pages[0].plays != plays || warnings != nil {
			t.Errorf("%s: delays %v, plays %d of %d, warnings %q", format, got, p.pages[0].plays, plays, warnings)
		}
	}
	for _, format := range []Format{JPEG, TIFF} {
		err := p.Write(t.Context(), io.Discard, Options{Format: format})
		if err == nil || !strings.Contains(err.Error(), "4 frames") {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestRoundedDelaysKeepTheLength(t *testing.T) {
	p := Still(imagetest.Gradient(2, 2, 0))
	p.Count = 3
	p.Frames = func(yield func(Frame, error) bool) {
		for i := 0; i < 3 && yield(Frame{Image: imagetest.Gradient(2, 2, i), delay: delay{1, 30}}, nil); {
			i++
		}
	}
	file, _ := write(t, p, GIF)
	if got := milliseconds(read(t, file)); !slices.Equal(got, []int{30, 40, 30}) {
		t.Errorf("got %v", got)
	}
}

func TestGIFKeepsFlatAreasAndStaysClose(t *testing.T) {
	img := imagetest.Gradient(80, 60, 4)
	flat := bytes.Repeat([]byte{101, 99, 103, 255}, 80*30)
	copy(img.Pix, flat)
	file, warnings := write(t, Still(img), GIF)
	got, want := independent(t, file), pixels(t, Still(img))
	expectClose(t, got, want, 1, 12)
	if !bytes.Equal(got[:2*len(flat)], want[:2*len(flat)]) || len(warnings) != 1 {
		t.Errorf("the flat half changed, or the warnings are wrong: %q", warnings)
	}
}

func TestJPEGFlattensOnWhite(t *testing.T) {
	source := made(t, "-blur 0x4 "+fade+"png32:-")
	file, warnings := write(t, read(t, source), JPEG)
	onWhite := imagetest.Pixels(t, source, "-background white -alpha remove -alpha opaque")
	expectClose(t, independent(t, file), onWhite, 1.5, 12)
	expectWarnings(t, warnings, "white")

	file, warnings = writeWith(t, read(t, source), Options{Format: JPEG, SeparateAlpha: true})
	expectClose(t, independent(t, file), imagetest.Pixels(t, source, "-alpha opaque"), 1.5, 12)
	expectWarnings(t, warnings, "no fourth channel")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWriteErrorsComeBack(t *testing.T) {
	for _, format := range []Format{PNG, JPEG, WebP, GIF, TIFF} {
		for _, side := range []int{1, 200} {
			err := Still(imagetest.Gradient(side, side, 50)).Write(t.Context(), fullDisk{}, Options{Format: format})
			if !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s of side %d: got %v", format, side, err)
			}
		}
	}
}

func TestSaveAndLoad(t *testing.T) {
	path, want := t.TempDir()+"/a.TIF", imagetest.Gradient(5, 3, 9)
	if err := Save(path, want); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCommentAndSealChangeNoPixel(t *testing.T) {
	still := Still(imagetest.Gradient(9, 7, 20))
	still.pages[0].profile = imagetest.Profile("RGB ", 132)
	blank := seal.Blank(seal.Claim{})
	for _, format := range []Format{PNG, JPEG, WebP, GIF, TIFF} {
		plain, _ := write(t, still, format)
		for _, comment := range []string{"odd", "even"} {
			file, _ := writeWith(t, still, Options{Format: format, Comment: comment, Seal: blank})
			err := seal.Finish(seal.Memory(file), int64(len(file)), blank, false)
			if err != nil || !bytes.Contains(file, []byte(comment)) {
				t.Fatalf("%s lacks its seal or the comment %q (%v)", format, comment, err)
			}
			again := read(t, file)
			expectWarnings(t, again.Warnings)
			expectClose(t, independent(t, file), independent(t, plain), 0, 0)
			expectClose(t, pixels(t, again), pixels(t, read(t, plain)), 0, 0)
		}
	}
}

func TestWebPOfAnyContent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// Each gives a sample from the one before: flat, noise, runs, and so skewed that codes would pass their limit.
	contents := []func(last byte) byte{
		func(byte) byte { return 0 },
		func(byte) byte { return byte(random.Uint32()) },
		func(last byte) byte { return last + byte(random.IntN(300)/299*77) },
		func(last byte) byte { return last + byte(bits.TrailingZeros32(random.Uint32())) },
	}
	for _, size := range []image.Point{{1, 1}, {1, 9}, {5, 1}, {6, 2}, {33, 7}, {9000, 31}} {
		for i, next := range contents {
			img := image.NewNRGBA(image.Rectangle{Max: size})
			for at := range img.Pix {
				img.Pix[at] = next(img.Pix[max(at-4, 0)])
			}
			file := encode(t, img, WebP)
			got, err := webp.Decode(bytes.NewReader(file))
			if err != nil || !bytes.Equal(got.(*image.NRGBA).Pix, img.Pix) {
				t.Errorf("content %d at %v came back changed (%v)", i, size, err)
			}
			if size.Y == 7 || size.Y == 31 && i == 3 {
				expectClose(t, independent(t, file), pixels(t, Still(img)), 0, 0)
			}
		}
	}
}

func TestOverwritingSpareFramesChangesNoFile(t *testing.T) {
	for _, kind := range []string{
		fade + "png32:-", "-blur 0x1 " + fade + "png64:-",
		"-colorspace Gray -blur 0x1 -depth 16 png:-", "-colorspace Gray " + fade + "png:-",
	} {
		file := made(t, kind)
		for _, format := range []Format{JPEG, WebP, GIF} {
			p := read(t, file)
			want, _ := write(t, p, format)
			if got, _ := write(t, scaled(p, 1, 1), format); !bytes.Equal(got, want) {
				t.Errorf("%s as %s differs", kind, format)
			}
		}
	}
}
