package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/tiffdir"
)

// expectVariants checks that some variants of a file give its pixels, and that others are refused as damaged.
func expectVariants(t *testing.T, file []byte, harmless, harmful map[string][]byte) {
	t.Helper()
	want := pixels(t, read(t, file))
	for name, variant := range harmless {
		t.Run(name, func(t *testing.T) {
			if bytes.Equal(variant, file) {
				t.Fatal("this is no variant")
			}
			expectClose(t, pixels(t, read(t, variant)), want, 0, 0)
		})
	}
	for name, variant := range harmful {
		if err := decodeAll(variant, math.MaxInt64); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func without(file []byte, lastBytes int) []byte { return slices.Clone(file[:len(file)-lastBytes]) }

func with(file []byte, ending string) []byte { return slices.Concat(file, []byte(ending)) }

// changed returns a file with other bytes from an offset on.
func changed(file []byte, offset int, data ...byte) []byte {
	file = slices.Clone(file)
	copy(file[offset:], data)
	return file
}

func TestIrregularPNG(t *testing.T) {
	chunks, _ := splitPNG(made(t, "-strip png24:-"))
	header, packed := chunks[0], chunks[len(chunks)-1].data
	unpacker, _ := zlib.NewReader(bytes.NewReader(packed))
	rows, _ := io.ReadAll(unpacker)
	repacked := func(rows []byte) []byte {
		return joinPNG(header, pngChunk{"IDAT", packedChunk("", "", rows).data[2:]})
	}
	file := joinPNG(header, pngChunk{"IDAT", packed})
	text := pngChunk{"tEXt", []byte("Title\x00x")}
	const endChunk, textData = 12, 41
	expectVariants(t, file, map[string][]byte{
		"no end":                without(file, endChunk),
		"no checksums":          without(file, endChunk+8),
		"bad end":               changed(file, len(file)-1, 0),
		"spare bytes":           with(file, "spare"),
		"spare rows":            repacked(append(rows, rows...)),
		"spare packed bytes":    joinPNG(header, pngChunk{"IDAT", with(packed, "spare")}),
		"bad side chunk":        changed(withChunks(file, text), textData, 't'),
		"split by a side chunk": joinPNG(header, pngChunk{"IDAT", packed[:9]}, text, pngChunk{"IDAT", packed[9:]}),
		"short tRNS":            withChunks(file, pngChunk{"tRNS", []byte{0}}),
	}, map[string][]byte{
		"a row too few":  repacked(rows[:len(rows)-1]),
		"cut off":        without(file, endChunk+30),
		"bad pixels":     changed(file, len(file)/2, 0, 0),
		"bad inner sum":  joinPNG(header, pngChunk{"IDAT", changed(packed, len(packed)-2, 0, 0)}),
		"a frame is cut": without(encodeAnimation(t, PNG), 40),
	})
}

func encodeAnimation(t *testing.T, format Format) []byte {
	t.Helper()
	file, _ := write(t, read(t, made(t, patches+"gif:-")), format)
	return file
}

// withoutSegments returns a JPEG without those of one kind.
func withoutSegments(file []byte, marker byte) []byte {
	pieces := [][]byte{file[:2]}
	for s := range jpegSegments(file) {
		if s.marker != marker && s.marker != markerEnd {
			pieces = append(pieces, s.pieces()...)
		}
	}
	return with(slices.Concat(pieces...), "\xff\xd9")
}

func TestIrregularJPEG(t *testing.T) {
	file := made(t, "-define jpeg:optimize-coding=false -sampling-factor 2x2 jpg:-")
	progressive := imagetest.Run(t, file, "jpegtran", "-progressive")
	lastScan := bytes.LastIndex(progressive, []byte{0xff, markerScan})
	expectVariants(t, file, map[string][]byte{
		"no end":              without(file, 2),
		"progressive, no end": without(progressive, 2),
		"spare bytes":         with(file, "\xff\xd8spare"),
		"junk before the end": with(without(file, 2), "\xff\x02\xff\xffjunk\xff\xd9"),
		"no tables":           withoutSegments(file, markerHuffman),
		"unknown segment":     withSegment(file, 0xf7, []byte("x")),
		"restarts":            imagetest.Run(t, file, "jpegtran", "-restart", "1B"),
	}, map[string][]byte{
		"cut off":               without(file, 20),
		"cut off, with an end":  with(without(file, 20), "\xff\xd9"),
		"cut off between scans": progressive[:lastScan],
	})
}

func TestJPEGOfKindsThatGoLacks(t *testing.T) {
	source := made(t, "ppm:-")
	for _, options := range [][]string{
		{"-progressive", "-restart", "1"}, {"-progressive", "-restart", "3B"}, {"-arithmetic"},
		{"-sample", "3x1"}, {"-sample", "2x2,2x1,1x1"},
	} {
		file := imagetest.Run(t, source, "cjpeg", options...)
		expectClose(t, pixels(t, read(t, file)), independent(t, file), 0, 0)
		if err := decodeAll(without(file, 40), math.MaxInt64); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s, cut off: got %v", options, err)
		}
	}
}

func TestIrregularGIF(t *testing.T) {
	file := made(t, patches+"gif:-")
	lastFrame := bytes.LastIndex(file, []byte(gifControl))
	const widthAt = 6
	expectVariants(t, file, map[string][]byte{
		"no end":                without(file, 1),
		"no end of the runs":    without(file, 2),
		"zero before the end":   with(without(file, 1), "\x00;"),
		"junk for an end":       with(without(file, 1), "junk"),
		"junk between frames":   slices.Concat(file[:lastFrame], []byte("junk"), file[lastFrame:]),
		"spare codes":           with(without(file, 2), "\x03abc\x00;"),
		"cut off in a comment":  with(without(file, 1), gifComment+"\x09abc"),
		"a screen of no size":   changed(file, widthAt, 0, 0, 0, 0),
		"a screen that is tiny": changed(file, widthAt, 5, 0, 5, 0),
	}, map[string][]byte{
		"cut off in a frame":     without(file, 6),
		"cut off before a frame": file[:lastFrame+8],
	})

	const leftAt = 9 // from the control block
	p := read(t, changed(file, lastFrame+leftAt, 35))
	if got := pixels(t, p); p.Size != image.Pt(37, 21) || !bytes.Contains(got, bytes.Repeat(lime, 2)) ||
		bytes.Contains(got, bytes.Repeat(lime, 3)) {
		t.Error("a later frame was not cut at the edge")
	}
}

var lime = []byte{0, 0, 0xff, 0xff, 0, 0, 0xff, 0xff}

func TestGIFWhoseTableFillsUp(t *testing.T) {
	for _, colours := range []string{"2", "256"} {
		file := imagetest.Convert(t, encode(t, imagetest.Gradient(300, 200, 50), PNG), "- -colors "+colours+" gif:-")
		expectSameAsOthers(t, file)
	}
}

func TestIrregularBMP(t *testing.T) {
	file := made(t, "-colors 16 -compress none bmp3:-")
	expectVariants(t, file, map[string][]byte{
		"no last padding": without(file, 1),
		"spare bytes":     with(file, "spare"),
		"no offset":       changed(file, bmpPixelsOffset, 0, 0),
		"wrong length":    changed(file, 2, 1, 0),
	}, map[string][]byte{"cut off": without(file, 2)})

	runs := made(t, "-colors 100 -compress rle bmp3:-")
	harmless := map[string][]byte{"runs without an end": without(runs, 4)}
	expectVariants(t, runs, harmless, map[string][]byte{"runs cut off": without(runs, 20)})
}

func TestHugeClaimsTakeNoMemory(t *testing.T) {
	const side = 15000
	big, little := bigEndian([]uint16{side, side}), binary.LittleEndian.AppendUint32(nil, side<<16|side)
	wide := binary.LittleEndian.AppendUint32(nil, side)
	sides := tiffdir.Directory{tiffdir.Width: tiffdir.Longs(side), tiffdir.Height: tiffdir.Longs(side)}
	chunks, _ := splitPNG(made(t, "png24:-"))
	copy(chunks[0].data, bigEndian([]uint32{side, side}))
	jpeg, gif := made(t, "-interlace JPEG jpg:-"), made(t, "gif:-")
	padding := string(make([]byte, 8000)) // so that it is each format's own check that finds them out
	for name, file := range map[string][]byte{
		"PNG":            with(joinPNG(chunks...), padding),
		"JPEG":           with(changed(jpeg, bytes.Index(jpeg, []byte{0xff, markerProgressive})+5, big...), padding),
		"GIF frame":      with(changed(gif, bytes.Index(gif, []byte(gifControl))+13, little...), padding),
		"GIF screen":     changed(gif, 6, little...),
		"BMP":            with(changed(made(t, "bmp3:-"), 18, slices.Concat(wide, wide)...), padding),
		"TGA":            with(changed(made(t, "-compress rle tga:-"), 12, little...), padding),
		"TIFF":           with(withFields(t, made(t, "-compress zip tiff:-"), sides), padding),
		"TIFF, unpacked": with(withFields(t, made(t, "-compress none tiff:-"), sides), padding+padding+padding+padding),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := decodeAll(file, side*side)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrDamaged) || taken > 10<<20 {
			t.Errorf("%s took %d bytes, and gave %v", name, taken, err)
		}
	}
}
