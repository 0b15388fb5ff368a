package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/gen2brain/webp"
)

// webpEncoder writes lossless WebP. The file starts with its own length, so the
// compressed frames wait in memory.
type webpEncoder struct {
	*output
	clock  clock
	flags  byte
	frames []riffChunk
}

func newWebPEncoder(o *output) encoder {
	return &webpEncoder{output: o, clock: clock{tick: time.Millisecond}}
}

func (e *webpEncoder) add(r raster, shown delay) error {
	if !r.opaque() {
		e.flags |= webpHasAlpha
	}
	pixels, err := compressWebP(r.to8Bits(4, false))
	if err != nil {
		return err
	}
	if e.Count > 1 {
		header := append24(nil, 0, 0, r.size.X-1, r.size.Y-1, min(e.clock.advance(shown), 1<<24-1))
		pixels = riffChunk{"ANMF", slices.Concat(header, []byte{webpReplace}, joinRIFF(pixels))}
	}
	e.frames = append(e.frames, pixels)
	return nil
}

// compressWebP returns the VP8L chunk of r.
func compressWebP(r raster) (riffChunk, error) {
	if r.stride != len(r.row(0)) { // the library ignores the stride
		tight := newRaster(r.size, 4, 1)
		tight.paint(r, false)
		r = tight
	}
	var file bytes.Buffer
	// Quality and method are effort here, and more of it gains little.
	if err := webp.Encode(&file, r.image(), webp.Options{Lossless: true, Exact: true, Quality: 25, Method: 1}); err != nil {
		return riffChunk{}, err
	}
	chunks, err := splitWebP(file.Bytes())
	if err != nil || len(chunks) != 1 {
		return riffChunk{}, errors.New("the WebP encoder wrote more than the pixels")
	}
	return chunks[0], nil
}

func (e *webpEncoder) finish() error {
	var chunks []riffChunk
	if profile := e.profileFor(layout{}); profile != nil {
		e.flags |= webpHasProfile
		chunks = append(chunks, riffChunk{"ICCP", profile})
	}
	if e.Count > 1 {
		e.flags |= webpAnimated
		clearBackground := make([]byte, 4)
		chunks = append(chunks, riffChunk{"ANIM", binary.LittleEndian.AppendUint16(clearBackground, uint16(min(e.plays, math.MaxUint16)))})
	}
	chunks = append(chunks, e.frames...)
	if e.options.Stamp != "" {
		chunks = append(chunks, riffChunk{"ISFT", []byte(e.options.Stamp + "\x00")}) // RIFF's "software"; WebP readers skip it
	}
	if len(chunks) > 1 {
		chunks = slices.Insert(chunks, 0, webpHeader(e.flags, e.Size))
	}
	file := joinWebP(chunks...)
	if uint64(len(file)) > math.MaxUint32 {
		return errors.New("WebP holds at most 4 GiB: write PNG")
	}
	return e.put(file)
}
