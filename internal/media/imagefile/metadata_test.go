package imagefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/metadata"
	"twofold/internal/media/tiffdir"
)

// photo returns a 37x21 JPEG as a camera held upright and an editor would leave it. exiftool writes its metadata.
func photo(tb testing.TB) []byte {
	tb.Helper()
	small := made(tb, "-resize 8x8 -set comment THUMBNAIL jpg:-")
	thumbnail := imagetest.WriteFile(tb, small, tb.TempDir(), "small.jpg")
	return through(tb, made(tb, "jpg:-"), "exiftool -n -o OUT.jpg IN.jpg -ThumbnailImage<="+thumbnail+
		" -ExifByteOrder=II -Orientation=6 -XMP-tiff:Orientation=6 -ExifImageWidth=37 -ExifImageHeight=21"+
		" -XMP-exif:ExifImageWidth=37 -XResolution=300 -YResolution=300 -ResolutionUnit=2"+
		" -EXIF:Copyright=Ann -ExposureTime=0.008 -XMP-dc:Title=Zoë&co -IPTC:Keywords=sea"+
		" -GPSLatitude=48.5 -XMP-exif:GPSLongitude=2.5 -IPTC:City=SECRETVILLE -XMP-photoshop:City=SECRETVILLE"+
		" -XMP-iptcExt:LocationShownCity=SECRETVILLE -GPSAreaInformation=SECRETVILLE")
}

func sampleMetadata(tb testing.TB) metadata.Set { return read(tb, photo(tb)).pages[0].metadata }

// tagsOf returns what exiftool finds in each file, by group and name.
func tagsOf(t *testing.T, files map[Format][]byte) map[Format]map[string]any {
	t.Helper()
	folder := t.TempDir()
	for format, file := range files {
		imagetest.WriteFile(t, file, folder, "a."+string(format))
	}
	var found []map[string]any
	if err := json.Unmarshal([]byte(imagetest.ExifTool(t, "-json", "-n", "-G", "-a", folder)), &found); err != nil {
		t.Fatal(err)
	}
	tags := map[Format]map[string]any{}
	for _, file := range found {
		tags[Format(fmt.Sprint(file["File:FileName"])[2:])] = file
	}
	return tags
}

func expectTags(t *testing.T, format Format, got map[string]any, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if fmt.Sprint(got[name]) != value {
			t.Errorf("%s: %s is %v, want %s", format, name, got[name], value)
		}
	}
}

const absent = "<nil>"

// writeAll doubles a file into every format that holds EXIF.
func writeAll(t *testing.T, source []byte, rule metadata.Rule) (map[Format][]byte, map[Format][]string) {
	t.Helper()
	files, warnings := map[Format][]byte{}, map[Format][]string{}
	for _, format := range []Format{PNG, JPEG, WebP, TIFF, AVIF, HEIC, JXL} {
		options := Options{Format: format, Metadata: rule}
		files[format], warnings[format] = writeWith(t, scaled(read(t, source), 2, 2), options)
	}
	return files, warnings
}

func holdsIPTC(format Format) bool { return format == PNG || format == JPEG || format == TIFF }

func TestMetadataCarriesOverWithoutThePlace(t *testing.T) {
	files, warnings := writeAll(t, photo(t), metadata.KeepSafe)
	for format, tags := range tagsOf(t, files) {
		expectTags(t, format, tags, map[string]string{
			"EXIF:Copyright": "Ann", "EXIF:ExposureTime": "0.008", "XMP:Title": "Zoë&co", "XMP:Orientation": "1",
			"EXIF:ExifImageWidth": "42", "EXIF:ExifImageHeight": "74", "XMP:ExifImageWidth": "42",
			"EXIF:XResolution": "600",
			"EXIF:GPSLatitude": absent, "XMP:GPSLongitude": absent, "IPTC:City": absent, "ExifTool:Warning": absent,
		})
		if turn := fmt.Sprint(tags["EXIF:Orientation"]); turn != "1" && turn != absent {
			t.Errorf("%s would be turned again: %s", format, turn)
		}
		if holdsIPTC(format) {
			expectTags(t, format, tags, map[string]string{"IPTC:Keywords": "sea"})
			expectWarnings(t, warnings[format], "the place")
		} else {
			expectWarnings(t, warnings[format], "the place", "IPTC")
		}
		if bytes.Contains(files[format], []byte("SECRETVILLE")) || bytes.Contains(files[format], []byte("THUMBNAIL")) {
			t.Errorf("%s still holds the place or the thumbnail", format)
		}
	}
}

func TestMetadataIsReadFromEveryFormat(t *testing.T) {
	files, _ := writeAll(t, photo(t), metadata.KeepAll)
	for format, file := range files {
		files[format], _ = writeWith(t, read(t, file), Options{Format: JPEG, Metadata: metadata.KeepAll})
	}
	for format, file := range files {
		const ask = "exiftool -n -s3 -EXIF:GPSLatitude -XMP:City -JFIF:XResolution -IPTC:City IN.jpg"
		tags := string(through(t, file, ask))
		want := "48.5\nSECRETVILLE\n600\n"
		if holdsIPTC(format) {
			want += "SECRETVILLE\n"
		}
		if tags != want {
			t.Errorf("from %s: %q", format, tags)
		}
	}
}

func TestNoMetadataAtAll(t *testing.T) {
	files, warnings := writeAll(t, photo(t), metadata.KeepNone)
	for format, tags := range tagsOf(t, files) {
		expectWarnings(t, warnings[format])
		for name := range tags {
			group, _, _ := strings.Cut(name, ":")
			if group == "XMP" || group == "IPTC" || group == "EXIF" && format != TIFF || name == "EXIF:Copyright" {
				t.Errorf("%s has %s", format, name)
			}
		}
	}
}

func TestGIFHoldsXMPAlone(t *testing.T) {
	file, warnings := write(t, read(t, photo(t)), GIF)
	expectWarnings(t, warnings, "the place", "EXIF", "255 colours")
	again, _ := write(t, read(t, file), PNG)
	for format, tags := range tagsOf(t, map[Format][]byte{GIF: file, PNG: again}) {
		expectTags(t, format, tags, map[string]string{"XMP:Title": "Zoë&co"})
	}
	expectClose(t, pixels(t, read(t, file)), independent(t, file), 0, 0)
}

func TestLongMetadataInJPEG(t *testing.T) {
	long := strings.Repeat("long ", 30000)
	text := imagetest.WriteFile(t, []byte(long), t.TempDir(), "text")
	source := through(t, made(t, "jpg:-"), "exiftool -o OUT.jpg IN.jpg -Comment=mine -XMP-dc:Description<="+text)
	file, warnings := write(t, read(t, source), JPEG)
	expectWarnings(t, warnings)
	if got := through(t, file, "exiftool -b -Description -Comment IN.jpg"); string(got) != long+"mine" {
		t.Errorf("%d bytes came back", len(got))
	}

	exif := exifBlock(tiffdir.Directory{tiffdir.Description: tiffdir.Text(long), tiffdir.Software: tiffdir.Text("ok")})
	file, warnings = write(t, read(t, withChunks(made(t, "png24:-"), pngChunk{"eXIf", exif})), JPEG)
	expectWarnings(t, warnings, "largest fields")
	if got := through(t, file, "exiftool -b -Software IN.jpg"); string(got) != "ok" {
		t.Errorf("got %q", got)
	}
}

func TestResolutionKeepsThePrintedSize(t *testing.T) {
	for _, kind := range []string{"png:-", "jpg:-", "bmp:-", "tiff:-"} {
		source := made(t, "-units PixelsPerInch -density 300x150 "+kind)
		for _, format := range []Format{PNG, JPEG, TIFF} {
			file, _ := write(t, scaled(read(t, source), 2, 3), format)
			const both = "%[fx:round(resolution.x)]x%[fx:round(resolution.y)]"
			got := imagetest.Convert(t, file, "- -units PixelsPerInch -format "+both+" info:")
			if string(got) != "600x450" {
				t.Errorf("%s as %s: %s to the inch", kind, format, got)
			}
		}
	}
}

func TestPixelsKeepTheirShapeEvenWithoutMetadata(t *testing.T) {
	wide := withChunks(made(t, "-strip png24:-"), pngChunk{"pHYs", bigEndian(pngResolution{X: 2, Y: 3})})
	for _, format := range []Format{PNG, JPEG, WebP, GIF, TIFF, AVIF, JXL} {
		file, _ := writeWith(t, scaled(read(t, wide), 2, 2), Options{Format: format, Metadata: metadata.KeepNone})
		if got := read(t, file).pages[0].pixelShape(); got != image.Pt(3, 2) {
			t.Errorf("%s: a pixel is %v", format, got)
		}
	}
}

func TestAdobeRGBStatedInEXIFGetsAProfile(t *testing.T) {
	source := through(t, made(t, "jpg:-"), "exiftool -n -o OUT.jpg IN.jpg -ColorSpace=65535 -InteropIndex=R03")
	for _, rule := range []metadata.Rule{metadata.KeepSafe, metadata.KeepNone} {
		file, _ := writeWith(t, read(t, source), Options{Format: PNG, Metadata: rule})
		got := imagetest.Convert(t, file, "- "+toSRGB+" png48:-")
		want := imagetest.Convert(t, file, "- -strip -profile "+profiles+"a98.icc "+toSRGB+" png48:-")
		expectClose(t, independent(t, got), independent(t, want), 0.1, 1)
	}
}

func TestNarrowRangeIsKeptOrStretched(t *testing.T) {
	ramp := imagetest.Paint(4, 1, func(x, _ int) color.Gray { return color.Gray{[]byte{3, 16, 126, 235}[x]} })
	narrow := codePoints{primaries: primariesSRGB, transfer: transferSRGB}.chunk()
	p := read(t, withChunks(encode(t, ramp, PNG), narrow))
	if file, warnings := write(t, p, PNG); !bytes.Contains(file, slices.Concat(narrow.pieces()...)) || warnings != nil {
		t.Errorf("PNG lost the chunk, or warned: %q", warnings)
	}
	file, warnings := write(t, p, TIFF)
	expectWarnings(t, warnings, "narrow")
	if got := imagetest.Convert(t, file, "- -depth 8 gray:-"); !bytes.Equal(got, []byte{0, 0, 128, 255}) {
		t.Errorf("got %v", got)
	}
}

func TestFurtherPicturesInAJPEGAreMentioned(t *testing.T) {
	const preview, secondView = 1, 2
	for class, want := range map[byte][]string{preview: nil, secondView: {"attached"}} {
		index := exifBlock(tiffdir.Directory{0xb002: {Type: tiffdir.Undefined, Data: []byte{1: 3, 17: class, 31: 0}}})
		file := withSegment(made(t, "jpg:-"), markerProfile, []byte(jpegMultiPrefix), index)
		expectWarnings(t, read(t, file).Warnings, want...)
	}
}
