package imagefile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"twofold/internal/media/imagefile/vp8l"
	"twofold/internal/pixels/raster"
)

// webpEncoder writes lossless WebP or, given a quality, lossy. The file starts with its own length, so the compressed
// frames wait in memory.
type webpEncoder struct {
	*output
	clock  clock
	flags  byte
	frames []riffChunk
}

func newWebPEncoder(o *output) encoder {
	return &webpEncoder{output: o, clock: clock{tick: time.Millisecond}}
}

func (e *webpEncoder) add(r raster.Raster, shown delay) error {
	alpha := !r.Opaque()
	if alpha {
		e.flags |= webpHasAlpha
	}
	pixels, err := e.compress(e.to8Bits(r, 4, false), alpha)
	if e.Count > 1 {
		const longest = 1<<24 - 1
		header := append(append24(nil, 0, 0, r.Size.X-1, r.Size.Y-1, min(e.clock.advance(shown), longest)), webpReplace)
		pixels = []riffChunk{{"ANMF", append(header, slices.Concat(piecesOf(pixels...)...)...)}}
	}
	e.frames = append(e.frames, pixels...)
	return err
}

// compress gives libvips the colours alone: with alpha, libwebp would erase those under clear pixels.
func (e *webpEncoder) compress(r raster.Raster, alpha bool) ([]riffChunk, error) {
	if e.options.Quality == 0 {
		return []riffChunk{{"VP8L", vp8l.Encode(r, alpha)}}, nil
	}
	file, err := e.saveWithVips(r, layout{}, nil, "webpsave")
	if err != nil {
		return nil, err
	}
	chunks, _ := splitWebP(file)
	chunks = slices.DeleteFunc(chunks, func(c riffChunk) bool { return c.name != "VP8 " })
	if len(chunks) != 1 {
		return nil, errors.New("libvips wrote no lossy WebP")
	}
	if alpha {
		const lossless = 1
		chunks = slices.Insert(chunks, 0, riffChunk{"ALPH", append([]byte{lossless}, vp8l.EncodeAlpha(r)...)})
	}
	return chunks, nil
}

func (e *webpEncoder) finish() error {
	var chunks []riffChunk
	add := func(name string, data []byte, flag byte) {
		if len(data) > 0 {
			chunks = append(chunks, riffChunk{name, data})
			e.flags |= flag
		}
	}
	add("SEAL", []byte(e.options.Seal), 0) // readers skip what they do not know
	add("ICCP", e.profileFor(layout{}), webpHasProfile)
	if e.Count > 1 {
		clearBackground := make([]byte, 4)
		plays := uint16(min(e.page.plays, math.MaxUint16))
		add("ANIM", binary.LittleEndian.AppendUint16(clearBackground, plays), webpAnimated)
	}
	chunks = append(chunks, e.frames...)
	add("EXIF", e.exifAndResolution(), webpHasEXIF)
	add("XMP ", e.metadata.XMP, webpHasXMP)
	if e.options.Comment != "" {
		add("ISFT", []byte(e.options.Comment+"\x00"), 0) // RIFF's "software"
	}
	if len(chunks) > 1 {
		chunks = slices.Insert(chunks, 0, webpHeader(e.flags, e.Size))
	}
	file, length := webpFile(chunks...)
	if length > math.MaxUint32 {
		return errors.New("WebP holds at most 4 GiB: write PNG")
	}
	e.put(file...)
	return nil
}
