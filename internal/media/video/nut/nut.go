// Package nut frames raw video in the NUT container, version 3, for a pipe to ffmpeg. Raw video and Y4M have no
// timestamps, and Matroska rounds them to milliseconds; NUT keeps them in any unit.
//
// A stream is the file's ID, three packets that describe it, and then a sync point and a frame in turn:
//
//	packet  | start code, 8 bytes | length of the rest | body | checksum of the body, 4 bytes |
//	frame   | frame code, 1 byte | time | size | checksum of those, 4 bytes | pixels |
//
// Numbers take seven bits a byte, the highest first, and all bytes but the last have their top bit set.
package nut

import (
	"bufio"
	"encoding/binary"
	"image"
	"io"
	"math/bits"

	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

const fileID = "nut/multimedia container\x00"

// The codes that start packets.
const (
	mainCode      = 'N'<<56 | 'M'<<48 | 0x7a561f5f04ad
	streamCode    = 'N'<<56 | 'S'<<48 | 0x11405bf2f9db
	infoCode      = 'N'<<56 | 'I'<<48 | 0xab68b596ba78
	syncpointCode = 'N'<<56 | 'K'<<48 | 0xe4adeeca4569
)

// Stream describes the video.
type Stream struct {
	Format frame.Format // planar YCbCr
	Size   image.Point
	Aspect ratio.Ratio // of a pixel
	Rate   ratio.Ratio // the usual number of frames a second
	Tick   ratio.Ratio // the unit of timestamps in seconds, in lowest terms
}

// Writer writes one stream.
type Writer struct {
	out     *bufio.Writer
	scratch []byte
}

// NewWriter starts a stream. Its headers go out with the first frame.
func NewWriter(w io.Writer, s Stream) *Writer {
	headers := appendPacket([]byte(fileID), mainCode, mainHeader(s))
	headers = appendPacket(headers, streamCode, streamHeader(s))
	headers = appendPacket(headers, infoCode, rateInfo(s))
	out := bufio.NewWriter(w)
	_, _ = out.Write(headers) // bufio keeps an error for the next Flush
	return &Writer{out: out}
}

func mainHeader(s Stream) []byte {
	const version, streams, maxDistance, timeBases = 3, 1, 1 << 15, 1
	b := appendNumbers(nil, version, streams, maxDistance, timeBases, int64(s.Tick.Num), int64(s.Tick.Den))

	// One entry gives all frame codes the same meaning: a key frame that spells out its time and its size.
	const isKey, hasTime, hasSize, hasChecksum = 1, 8, 32, 64
	const fields, timeStep, sizeFactor, stream, size, reserved, codes = 6, 0, 1, 0, 0, 0, 255
	b = appendNumbers(b, isKey|hasTime|hasSize|hasChecksum, fields, timeStep, sizeFactor, stream, size, reserved, codes)

	const elidedHeaders = 0
	return appendNumbers(b, elidedHeaders)
}

func streamHeader(s Stream) []byte {
	const stream, videoClass = 0, 0
	b := appendText(appendNumbers(nil, stream, videoClass), formatTag(s.Format))

	const timeBase, timeBits, longestStep, delay, flags, extraData = 0, 0, 0, 0, 0, 0
	b = appendNumbers(b, timeBase, timeBits, longestStep, delay, flags, extraData)

	const unknownColours = 0
	return appendNumbers(b, int64(s.Size.X), int64(s.Size.Y), int64(s.Aspect.Num), int64(s.Aspect.Den), unknownColours)
}

// formatTag returns the four bytes by which ffmpeg knows a pixel format.
func formatTag(f frame.Format) string {
	if f.Depth == 8 {
		return map[frame.Layout]string{frame.YCbCr420: "I420", frame.YCbCr422: "Y42B", frame.YCbCr444: "444P"}[f.Layout]
	}
	subsampling := map[frame.Layout]byte{frame.YCbCr420: 11, frame.YCbCr422: 10, frame.YCbCr444: 0}[f.Layout]
	return string([]byte{'Y', '3', subsampling, byte(f.Depth)})
}

func rateInfo(s Stream) []byte {
	const firstStream, chapter, chapterStart, chapterLength, entries = 1, 0, 0, 0, 1
	const textType = 2 // -1, as a signed number
	b := appendNumbers(nil, firstStream, chapter, chapterStart, chapterLength, entries)
	b = appendText(b, "r_frame_rate")
	return appendText(appendNumbers(b, textType), s.Rate.String())
}

// Write sends a frame with a time that is not negative. It allocates only the first time.
func (w *Writer) Write(src frame.Frame, ticks int64) error {
	const frameCode, previousSyncpoint = 0, 0
	var room [2 * binary.MaxVarintLen64]byte
	b := appendPacket(w.scratch[:0], syncpointCode, appendNumbers(room[:0], ticks, previousSyncpoint))
	start := len(b)
	b = append(b, frameCode)
	b = appendNumbers(b, ticks+1, int64(y4m.FrameBytes(src.Format, src.Size))) // with no time bits, a time is one more
	w.scratch = appendChecksum(b, start)
	_, _ = w.out.Write(w.scratch)
	if err := y4m.WritePlanes(w.out, src); err != nil {
		return err
	}
	return w.out.Flush()
}

// appendPacket takes a body of under 4 KiB; a longer one would need a second checksum.
func appendPacket(b []byte, code uint64, body []byte) []byte {
	b = binary.BigEndian.AppendUint64(b, code)
	b = appendNumbers(b, int64(len(body)+4))
	return appendChecksum(append(b, body...), len(b))
}

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		for shift := (bits.Len64(uint64(n)) - 1) / 7 * 7; shift > 0; shift -= 7 {
			b = append(b, byte(n>>shift)|0x80)
		}
		b = append(b, byte(n)&0x7f)
	}
	return b
}

func appendText(b []byte, text string) []byte {
	return append(appendNumbers(b, int64(len(text))), text...)
}

// appendChecksum adds the CRC of b[start:]. Unlike hash/crc32's, it takes the highest bit first and starts at zero.
func appendChecksum(b []byte, start int) []byte {
	const polynomial = 0x04c11db7
	crc := uint32(0)
	for _, c := range b[start:] {
		crc ^= uint32(c) << 24
		for range 8 {
			overflow := crc >> 31
			crc = crc<<1 ^ overflow*polynomial
		}
	}
	return binary.BigEndian.AppendUint32(b, crc)
}
