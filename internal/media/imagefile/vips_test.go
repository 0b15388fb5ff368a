package imagefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/seal"
	"twofold/internal/media/tiffdir"
	"twofold/internal/media/vips"
)

// smooth is a picture that lossy codecs keep well.
const smooth = "-blur 0x6 -resize 64x48! "

func TestFilesOfOtherEncoders(t *testing.T) {
	for _, c := range []struct {
		source, encoder string
		largest         float64
	}{
		{smooth + fade + "png32:-", "avifenc -s 9 --lossless IN.png OUT.avif", 0},
		{smooth + fade + "png64:-", "avifenc -s 9 --depth 10 --min 0 --max 0 IN.png OUT.avif", 1.5},
		{smooth + fade + "png32:-", "avifenc -s 9 --premultiply --min 0 --max 0 IN.png OUT.avif", 4},
		{smooth + "png24:-", "heif-enc -q 100 IN.png -o OUT.heic", 12},
		{fade + "png32:-", "cjxl -d 0 IN.png OUT.jxl", 0},
		{smooth + grey + "-depth 16 png:-", "cjxl -d 0 --container=1 IN.png OUT.jxl", 0},
	} {
		t.Run(c.encoder, func(t *testing.T) {
			source := made(t, "-strip "+c.source)
			file := through(t, source, c.encoder)
			p := read(t, file)
			expectClose(t, pixels(t, p), independent(t, source), c.largest/3, c.largest)
			if again, _ := write(t, p, PNG); again[24] != source[24] || p.pages[0].profile != nil {
				t.Errorf("%d bits became %d, or sRGB got a profile", source[24], again[24])
			}
			if err := decodeAll(file[:len(file)-20], math.MaxInt64); !errors.Is(err, ErrDamaged) {
				t.Errorf("cut off: got %v", err)
			}
		})
	}
}

func TestDeepWhiteStaysWhite(t *testing.T) {
	source := imagetest.Convert(t, nil, "-size 8x8 xc:white -alpha set -region 4x8 -alpha transparent png64:-")
	for _, depth := range []string{"10", "12"} {
		got := pixels(t, read(t, through(t, source, "avifenc -s 9 --min 0 --max 0 --depth "+depth+" IN.png OUT.avif")))
		if last := got[len(got)-8:]; len(bytes.Trim(last, "\xff")) > 0 {
			t.Errorf("at %s bits, it is %x", depth, last)
		}
	}
}

func TestContainersTurnThePictureOnce(t *testing.T) {
	source := made(t, smooth+"png24:-")
	turned := exifBlock(tiffdir.Directory{tiffdir.Orientation: tiffdir.Shorts(6)})
	exif := imagetest.WriteFile(t, turned, t.TempDir(), "exif")
	for encoder, turn := range map[string]string{
		"avifenc -s 9 --lossless --irot 3 --exif " + exif + " IN.png OUT.avif": "-rotate 90",
		"avifenc -s 9 --lossless --irot 1 --imir 1 IN.png OUT.avif":            "-rotate 270 -flop",
	} {
		p := read(t, through(t, source, encoder))
		again, _ := write(t, p, PNG)
		expectClose(t, pixels(t, read(t, again)), imagetest.Pixels(t, source, turn), 0, 0)
	}
	jpeg, _ := writeWith(t, Still(imagetest.Gradient(64, 48, 0)), Options{Format: JPEG})
	jpeg = withSegment(jpeg, markerEXIF, []byte("Exif\x00\x00"), turned)
	again, _ := write(t, read(t, through(t, jpeg, "cjxl --lossless_jpeg=1 IN.jpg OUT.jxl")), PNG)
	expectClose(t, pixels(t, read(t, again)), independent(t, jpeg), 1, 5)
}

func TestCodePointsBecomeAProfileOrAChunk(t *testing.T) {
	source := made(t, smooth+"png24:-")
	coded := func(points string) *Picture {
		return read(t, through(t, source, "avifenc -s 9 --cicp "+points+" IN.png OUT.avif"))
	}
	file, _ := write(t, coded("12/13/6"), JPEG)
	if got := through(t, file, "exiftool -s3 -ProfileDescription IN.jpg"); string(got) != "Display P3\n" {
		t.Errorf("the profile is %q", got)
	}
	hdr := coded("9/16/9")
	for _, format := range []Format{PNG, AVIF} {
		file, warnings := write(t, hdr, format)
		got := through(t, file, "exiftool -n -s3 -ColorPrimaries -TransferCharacteristics IN."+string(format))
		if strings.Contains(fmt.Sprint(warnings), "look") || string(got) != "9\n16\n" {
			t.Errorf("%s states %q", format, got)
		}
	}
	_, warnings := write(t, hdr, JPEG)
	expectWarnings(t, warnings, "may look different")
}

func TestOthersReadWhatLibvipsWroteForUs(t *testing.T) {
	profile := matrixProfile(adobePrimaries, adobeCurve)
	for _, c := range []struct {
		options         Options
		source, decoder string
	}{
		{Options{Format: AVIF}, fade + "png32:-", "avifdec IN.avif OUT.png"},
		{Options{Format: AVIF}, "png48:-", "avifdec IN.avif OUT.png"},
		{Options{Format: HEIC}, "-resize 65x47! " + fade + "png32:-", "heif-convert IN.heic OUT.png"},
		{Options{Format: JXL, Quality: 100}, fade + "png64:-", "djxl IN.jxl OUT.png"},
		{Options{Format: WebP, Quality: 90}, fade + "png32:-", "convert IN.webp OUT.png"},
	} {
		t.Run(c.decoder, func(t *testing.T) {
			source := made(t, smooth+c.source)
			p := read(t, source)
			p.pages[0].profile = profile
			c.options.Seal = seal.Blank(seal.Claim{})
			file, _ := writeWith(t, p, c.options)
			decoded := through(t, file, c.decoder)
			expectClose(t, independent(t, decoded), independent(t, source), 1.5, 12)
			if decoded[24] != source[24] || !bytes.Equal(read(t, decoded).pages[0].profile, profile) {
				t.Errorf("%d bits became %d, or the profile is lost", source[24], decoded[24])
			}
			expectClose(t, pixels(t, read(t, file)), independent(t, source), 1.5, 12)
			if !bytes.Contains(file[:min(len(file), seal.PictureReach)], []byte(c.options.Seal)) {
				t.Error("it has no seal")
			}
		})
	}
}

func TestLossyWebPKeepsAlphaHiddenColourAndFrames(t *testing.T) {
	img := imagetest.Gradient(32, 32, 0)
	for i := range 32 * 32 {
		img.Pix[4*i+3] = byte(i % 32 / 16 * i)
	}
	file, _ := writeWith(t, Still(img), Options{Format: WebP, Quality: 95})
	got, err := Load(imagetest.WriteFile(t, file, t.TempDir(), "a.webp"))
	if err != nil {
		t.Fatal(err)
	}
	for i, sample := range got.(*image.NRGBA).Pix {
		if off := abs(int(sample) - int(img.Pix[i])); off > 12 || i%4 == 3 && off > 0 {
			t.Fatalf("sample %d is %d, want %d", i, sample, img.Pix[i])
		}
	}
	file, _ = writeWith(t, read(t, made(t, patches+"gif:-")), Options{Format: WebP, Quality: 50})
	if p := read(t, file); !p.Lossy() || string(imagetest.Convert(t, file, "- -format %T, info:")) != "7,20,3,50," {
		t.Errorf("it has %d frames at quality %d", p.Count, p.Quality)
	}
}

func TestTGAKinds(t *testing.T) {
	const flagsAt = 17
	for _, kind := range []string{fade, grey, "-colors 30 -type palette ", "-compress rle "} {
		source := made(t, kind+"-depth 8 png:-")
		file := imagetest.Convert(t, source, "- "+strings.TrimPrefix(kind, fade)+"tga:-")
		if err := decodeAll(file[:len(file)/2], math.MaxInt64); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s, cut off: got %v", kind, err)
		}
		for flags, turn := range map[byte]string{tgaTopFirst: "", 0: "-flip", tgaRightFirst: "-rotate 180"} {
			got := pixels(t, read(t, changed(file, flagsAt, file[flagsAt]&15|flags)))
			expectClose(t, got, imagetest.Pixels(t, source, turn), 0, 0)
		}
	}
	header := []byte{2: tgaGrey | tgaRuns, 12: 3, 14: 1, 16: 16, 17: 8}
	got := pixels(t, read(t, append(header, 0x81, 1, 2, 0, 3, 4)))
	if fmt.Sprintf("%x", got) != "010101010101020201010101010102020303030303030404" {
		t.Errorf("grey with alpha is %x", got)
	}
}

func TestLibvipsLeavesNoFilesAndIsAskedForByName(t *testing.T) {
	p := Still(imagetest.Gradient(8, 8, 0))
	file, _ := write(t, p, JXL)
	bare := through(t, encode(t, imagetest.Gradient(8, 8, 50), PNG), "cjxl -d 0 IN.png OUT.jxl")
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	errs := []error{decodeAll(slices.Clone(file), 64), decodeAll(without(bare, 30), 64)}
	if left, _ := os.ReadDir(scratch); errs[0] != nil || errs[1] == nil || len(left) > 0 {
		t.Errorf("the errors are %v, and %d files are left", errs, len(left))
	}
	t.Setenv("PATH", "")
	for _, err := range []error{
		decodeAll(file, 64),
		p.Write(t.Context(), io.Discard, Options{Format: AVIF}),
		p.Write(t.Context(), io.Discard, Options{Format: WebP, Quality: 80}),
	} {
		if !errors.Is(err, vips.ErrMissing) || !strings.Contains(err.Error(), "apt install libvips-tools") {
			t.Errorf("without libvips: %v", err)
		}
	}
}
