package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/metadata"
	"twofold/internal/media/tiffdir"
)

// expectSameAsOthers allows lossy decoders their different rounding.
func expectSameAsOthers(t *testing.T, file []byte) {
	t.Helper()
	p := read(t, file)
	if len(p.Warnings) > 0 {
		t.Errorf("warnings: %q", p.Warnings)
	}
	switch {
	case p.Quality > 0:
		expectClose(t, pixels(t, p), independent(t, file), 0.5, 5)
	case p.Count > 1:
		expectClose(t, pixels(t, p), independent(t, file), 0.05, 1)
	default:
		expectClose(t, pixels(t, p), independent(t, file), 0, 0)
	}
}

func TestPublicSamples(t *testing.T) {
	folder, valid, corrupt := imagetest.Formats(t)
	for _, name := range valid {
		t.Run(name, func(t *testing.T) { expectSameAsOthers(t, imagetest.ReadFile(t, folder, name)) })
	}
	for _, name := range corrupt {
		if err := decodeAll(imagetest.ReadFile(t, folder, name), math.MaxInt64); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

const fade = "-alpha set -channel A -fx i/w +channel "

// kinds are the ways in which other programs save pictures.
var kinds = []string{
	"png24:-", "png48:-", "-interlace PNG " + fade + "png64:-", fade + "png8:-", "-colorspace Gray " + fade + "png:-",
	"-sampling-factor 2x2 jpg:-", "-sampling-factor 2x1 jpg:-",
	"-sampling-factor 1x2 jpg:-", "-sampling-factor 4x1 jpg:-",
	"-interlace JPEG jpg:-", "-colorspace Gray jpg:-", "-colorspace CMYK jpg:-",
	"webp:-", fade + "webp:-", fade + "-define webp:lossless=true webp:-",
	"gif:-", "-interlace GIF " + fade + "gif:-", patches + "gif:-",
	"bmp3:-", "bmp:-", fade + "bmp:-", "-colors 16 -compress none bmp3:-",
	"-colors 100 -compress rle bmp:-", "-monochrome bmp:-", "bmp2:-", "-colors 16 bmp2:-",
	"-compress lzw tiff:-",
}

func TestKinds(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			file := made(t, kind)
			expectSameAsOthers(t, file)
			for _, length := range []int{HeadSize, len(file) / 3, len(file) * 2 / 3} {
				if err := decodeAll(file[:length], math.MaxInt64); !errors.Is(err, ErrDamaged) {
					t.Errorf("cut to %d of %d bytes: %v", length, len(file), err)
				}
			}
		})
	}
}

// TestRoundedKinds has those that decoders may convert to 8-bit RGB a little differently.
func TestRoundedKinds(t *testing.T) {
	for _, kind := range []string{"-define bmp:subtype=RGB565 bmp:-", "-define bmp:subtype=RGB555 bmp:-"} {
		file := made(t, kind)
		expectClose(t, pixels(t, read(t, file)), independent(t, file), 0.5, 3)
	}
}

func TestBMPRunsOfFourBits(t *testing.T) {
	// Three of 1 2 1, and five literals padded to a word. Then a skip into the next row, and a run past its edge.
	runs := "\x03\x12\x00\x05\x34\x56\x70\x00\x00\x00" + "\x00\x02\x06\x00\x09\x89\x00\x01"
	var palette [][4]byte
	for i := range byte(16) {
		palette = append(palette, [4]byte{i})
	}
	info := bmpInfo{Width: 8, Height: 2, Bits: 4, Compression: bmpRuns4}
	r, err := bmpPixels{info, []byte(runs)}.decodeIndexed(palette)
	for i, want := range []byte{0, 0, 0, 0, 0, 0, 8, 9, 1, 2, 1, 3, 4, 5, 6, 7} {
		if err != nil || r.Pix[4*i] != want {
			t.Fatalf("got %v, %v", r.Pix, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	rgb, cmyk := made(t, "tiff:-"), made(t, "-colorspace CMYK tiff:-")
	for cause, file := range map[string][]byte{
		"raw file":  withFields(t, rgb, tiffdir.Directory{tiffdir.DNGVersion: tiffdir.Shorts(1)}),
		"not CMYK":  withFields(t, cmyk, tiffdir.Directory{tiffdir.InkSet: tiffdir.Shorts(2)}),
		"in depth":  withFields(t, rgb, tiffdir.Directory{tiffdir.BitsPerSample: tiffdir.Shorts(5, 6, 5)}),
		"8 bits":    bytes.Replace(made(t, "jpg:-"), []byte("\xff\xc0\x00\x11\x08"), []byte("\xff\xc1\x00\x11\x0c"), 1),
		"animation": through(t, made(t, patches+"gif:-"), "cjxl IN.gif OUT.jxl"),
		"OpenEXR":   []byte("\x76\x2f\x31\x01"),
	} {
		err := decodeAll(file, math.MaxInt64)
		if !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	for _, text := range []string{"", "BMW makes cars and motorcycles"} {
		if err := decodeAll([]byte(text), math.MaxInt64); !errors.Is(err, ErrNotPicture) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestOrientationIsAppliedOnce(t *testing.T) {
	upright := pixels(t, read(t, made(t, "png24:-")))
	// What a camera stores for each orientation, and ImageMagick's name for it.
	for i, c := range []struct{ store, name string }{
		{"", "TopLeft"}, {"-flop", "TopRight"}, {"-rotate 180", "BottomRight"}, {"-flip", "BottomLeft"},
		{"-transpose", "LeftTop"}, {"-rotate 270", "RightTop"},
		{"-transverse", "RightBottom"}, {"-rotate 90", "LeftBottom"},
	} {
		exif := exifBlock(tiffdir.Directory{tiffdir.Orientation: tiffdir.Shorts(i + 1)})
		stored := read(t, made(t, c.store+" png24:-"))
		png, _ := write(t, stored, PNG)
		chunks, _ := splitWebP(made(t, c.store+" -define webp:lossless=true webp:-"))
		webp, _ := webpFile(webpHeader(webpHasEXIF, stored.Size), chunks[0], riffChunk{"EXIF", exif})
		for _, file := range [][]byte{
			withChunks(png, pngChunk{"eXIf", exif}),
			withChunks(png, rawProfileChunk("exif", exif)),
			withSegment(made(t, c.store+" -quality 100 jpg:-"), markerEXIF, []byte(metadata.EXIFPrefix), exif),
			slices.Concat(webp...),
			made(t, c.store+" +repage -orient "+c.name+" tiff:-"),
		} {
			p := read(t, file)
			again, _ := write(t, p, PNG)
			if p.Size != image.Pt(37, 21) {
				t.Errorf("%s %s: size %v", p.Format, c.name, p.Size)
			}
			expectClose(t, pixels(t, read(t, again)), upright, 1, 5)
		}
	}
}

func TestDamagedMetadataOnlyWarns(t *testing.T) {
	file := made(t, "png24:-")
	exif, profile := pngChunk{"eXIf", []byte("MM\x00*\xff\xff\xff\xff")}, pngChunk{"iCCP", []byte("x\x00\x00junk")}
	p := read(t, withChunks(file, exif, profile))
	if expectWarnings(t, p.Warnings, "EXIF", "profile"); p.pages[0].profile != nil {
		t.Error("the damaged profile was kept")
	}
	expectClose(t, pixels(t, p), pixels(t, read(t, file)), 0, 0)
}

func TestLimitIsCheckedFromTheHeader(t *testing.T) {
	header := pngChunk{"IHDR", append(bigEndian([]uint32{100000, 100000}), 8, pngColour, 0, 0, 0)}
	file := joinPNG(header)
	_, err := Read(io.MultiReader(bytes.NewReader(file), iotest.ErrReader(errors.New("read too far"))), 1e9)
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	animation := made(t, patches+"gif:-")
	if err := decodeAll(animation, 37*21); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if err := decodeAll(animation, 37*21-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestQuality(t *testing.T) {
	for _, quality := range []int{30, 60, 75, 90, 98} {
		// libwebp moves each part of a picture away from the quality that it was given.
		for format, slack := range map[Format]float64{JPEG: 1, WebP: 8} {
			got := read(t, made(t, fmt.Sprintf("-quality %d %s:-", quality, format))).Quality
			if math.Abs(float64(got-quality)) > slack {
				t.Errorf("%s at quality %d reads as %d", format, quality, got)
			}
		}
	}
}

const (
	profiles = "/usr/share/color/icc/ghostscript/" // Debian's libgs-common
	toSRGB   = "-profile " + profiles + "srgb.icc"
)

func TestCMYKGoesThroughItsProfile(t *testing.T) {
	for _, format := range []string{"-quality 100 jpg:-", "tiff:-", "-depth 16 tiff:-"} {
		file := made(t, "-profile "+profiles+"srgb.icc -profile "+profiles+"default_cmyk.icc "+format)
		p := read(t, file)
		if p.pages[0].profile != nil {
			t.Error("the CMYK profile stays on RGB pixels")
		}
		want := imagetest.Convert(t, file, "- -intent relative -black-point-compensation "+toSRGB+" png24:-")
		want = imagetest.Pixels(t, want, "")
		expectClose(t, pixels(t, p), want, 1, 16)
	}
}

func TestBMPWithUnusedAlphaIsOpaque(t *testing.T) {
	expectClose(t, pixels(t, read(t, made(t, "-alpha transparent bmp:-"))), independent(t, made(t, "png24:-")), 0, 0)
}

func TestBMPSaysWhenItsPaddingHeldSomething(t *testing.T) {
	file := made(t, "-resize 4x2! bmp3:-")[:bmpFileHeader+bmpVersion3]
	file[28] = 32 // bits a pixel
	file = append(file, slices.Repeat([]byte{10, 20, 30, 0xff}, 8)...)
	padded := read(t, slices.Clone(file))
	file[len(file)-1] = 0x80
	filled := read(t, file)
	if len(padded.Warnings) != 0 || !slices.Equal(filled.Warnings, []string{notAlphaWarning}) {
		t.Errorf("the warnings are %q and %q", padded.Warnings, filled.Warnings)
	}
	expectClose(t, pixels(t, filled), pixels(t, padded), 0, 0)
	if kept := readSeparately(t, file); !bytes.Contains(pixels(t, kept), []byte{0x80, 0x80}) || kept.Warnings != nil {
		t.Errorf("asked to keep it, the fourth byte was lost; warnings %q", kept.Warnings)
	}
}

func TestPNGOfAnImpossibleDepthIsDamaged(t *testing.T) {
	chunks, _ := splitPNG(made(t, "png24:-"))
	chunks[0].data[8] = 3
	if err := decodeAll(joinPNG(chunks...), math.MaxInt64); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func readSeparately(t *testing.T, file []byte) *Picture {
	t.Helper()
	p, err := ReadWith(t.Context(), bytes.NewReader(file), ReadOptions{MaxPixels: 1 << 20, SeparateAlpha: true})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLongAnimationIsWithinTheLimit(t *testing.T) {
	if err := CheckPixels(image.Pt(3840, 2160), 5000, 1e9); err != nil {
		t.Error(err)
	}
	if err := CheckPixels(image.Pt(20000, 20000), 5000, 1e9); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
