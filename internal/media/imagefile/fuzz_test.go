package imagefile

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/media/vips"
)

// seeds returns small files that reach every parser.
func seeds(tb testing.TB) [][]byte {
	tb.Helper()
	still := Still(imagetest.Gradient(5, 4, 9))
	still.pages[0].profile = imagetest.Profile("RGB ", 132)
	still.pages[0].metadata = sampleMetadata(tb)
	animation := read(tb, made(tb, patches+"-sample 25% gif:-"))
	var files [][]byte
	for p, formats := range map[*Picture][]Format{still: {PNG, JPEG, WebP, TIFF}, animation: {PNG, WebP, GIF}} {
		for _, format := range formats {
			file, _ := write(tb, p, format)
			if format == PNG {
				file = withChunks(file, pngChunk{"gAMA", bigEndian(uint32(1))})
			}
			files = append(files, file)
		}
	}
	still.pages[0].profile = nil // libjxl would want a real one
	for _, format := range []Format{AVIF, JXL} {
		file, _ := write(tb, still, format)
		files = append(files, file)
	}
	slices.SortFunc(files, bytes.Compare)
	for _, kind := range []string{
		fade + "webp:-", "bmp:-", "-colors 20 -compress rle bmp3:-", "-colors 4 bmp2:-",
		"-compress lzw " + fade + "tiff:-", "-compress jpeg tiff:-", "( +clone ) tiff64:-", "-interlace JPEG jpg:-",
		"-compress rle tga:-",
	} {
		files = append(files, made(tb, "-sample 25% "+kind))
	}
	return append(files, made(tb, patches+"gif:-"))
}

// survive checks that a file is either refused with one of our errors, or gives
// the frames that its header promised and can be written again.
func survive(t *testing.T, file []byte) {
	t.Helper()
	const limit = 1 << 12
	if err := decodeAll(file, limit); err != nil {
		isKind := func(kind error) bool { return errors.Is(err, kind) }
		kinds := []error{ErrDamaged, ErrUnsupported, ErrNotPicture, ErrTooLarge, vips.ErrMissing}
		if !slices.ContainsFunc(kinds, isKind) || strings.Contains(err.Error(), errDecoderPanicked.Error()) {
			t.Fatalf("%q: %v", file, err)
		}
		return
	}
	p := read(t, file)
	format := PNG
	if len(p.pages) > 1 {
		format = TIFF
	}
	again, _ := write(t, p, format)
	if !bytes.Equal(pixels(t, read(t, again)), pixels(t, p)) {
		t.Fatalf("%q does not survive being written", file)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range seeds(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		t.Setenv("PATH", "") // it is our parsers that are tried, and not libvips
		survive(t, file)
	})
}

func TestMutatedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 7))
	mutate := func(data []byte) []byte {
		data = slices.Clone(data)
		if random.IntN(8) == 0 || len(data) == 0 {
			return data[:random.IntN(len(data)+1)]
		}
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = []byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
		}
		return data
	}
	files := seeds(t)
	t.Setenv("PATH", "")
	for _, file := range files {
		for range 250 {
			if Identify(file) != PNG {
				survive(t, mutate(file))
				continue
			}
			// Inside a chunk, so that its checksum is right and the parser gets to see it.
			chunks, _ := splitPNG(slices.Clone(file))
			victim := &chunks[random.IntN(len(chunks))]
			victim.data = mutate(victim.data)
			survive(t, joinPNG(chunks...))
		}
	}
}
