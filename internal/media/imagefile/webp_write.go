package imagefile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"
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
	alpha := !r.opaque()
	if alpha {
		e.flags |= webpHasAlpha
	}
	pixels := riffChunk{"VP8L", compressWebP(e.to8Bits(r, 4, false), alpha)}
	if e.Count > 1 {
		header := append24(nil, 0, 0, r.size.X-1, r.size.Y-1, min(e.clock.advance(shown), 1<<24-1))
		pixels = riffChunk{"ANMF", slices.Concat(header, []byte{webpReplace}, joinRIFF(pixels))}
	}
	e.frames = append(e.frames, pixels)
	return nil
}

func (e *webpEncoder) finish() error {
	var chunks []riffChunk
	if seal := e.options.Seal; seal != "" {
		chunks = append(chunks, riffChunk{seal[:4], []byte(seal)})
	}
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
	if e.options.Comment != "" {
		chunks = append(chunks, riffChunk{"ISFT", []byte(e.options.Comment + "\x00")}) // RIFF's "software"; WebP readers skip it
	}
	if len(chunks) > 1 {
		chunks = slices.Insert(chunks, 0, webpHeader(e.flags, e.Size))
	}
	pieces, length := [][]byte{[]byte("WEBP")}, uint64(0)
	for _, chunk := range chunks {
		pieces = append(pieces, chunk.pieces()...)
	}
	for _, piece := range pieces {
		length += uint64(len(piece))
	}
	if length > math.MaxUint32-8 {
		return errors.New("WebP holds at most 4 GiB: write PNG")
	}
	_ = e.put(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(length)))
	return e.put(pieces...)
}
