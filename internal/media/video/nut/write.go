package nut

import (
	"bufio"
	"encoding/binary"
	"math/bits"

	"twofold/internal/media/video/y4m"
)

// Writer writes headers to a pipe, which keeps any error for its next Flush.
type Writer struct {
	out     *bufio.Writer
	scratch []byte
}

// NewWriter starts a stream whose pixel format has ffmpeg's four-byte tag, and whose usual frame rate is given.
func NewWriter(out *bufio.Writer, s Stream, tag [4]byte, rate y4m.Ratio) *Writer {
	const version, streams, maxDistance, timeBases = 3, 1, 1 << 15, 1
	main := appendNumbers(nil, version, streams, maxDistance, timeBases, int64(s.Tick.Num), int64(s.Tick.Den))
	// All 255 frame codes spell out time and size: flags, six fields (time step, size factor, stream, size, reserved,
	// count). No frame headers are elided.
	main = appendNumbers(main, flagKey|flagPTS|flagSize|flagChecksum, 6, 0, 1, 0, 0, 0, 255, 0)

	stream := append(appendNumbers(nil, 0, 0, int64(len(tag))), tag[:]...) // stream 0 is video
	// Time base, time bits, longest step, delay, flags, extra data; then the picture, in an unknown colour space.
	stream = appendNumbers(stream, 0, 0, 0, 0, 0, 0)
	stream = appendNumbers(stream, int64(s.Size.X), int64(s.Size.Y), int64(s.Aspect.Num), int64(s.Aspect.Den), 0)

	const text = 2                            // the type of a value: -1, as a signed number
	info := appendNumbers(nil, 1, 0, 0, 0, 1) // of the first stream, in no chapter: one entry
	info = appendText(appendNumbers(appendText(info, "r_frame_rate"), text), rate.String())

	_, _ = out.Write(appendPacket(appendPacket(appendPacket([]byte(fileID), mainCode, main), streamCode, stream), infoCode, info))
	return &Writer{out: out}
}

// Next announces a frame of size bytes at a time that is not negative. It allocates only the first time.
func (w *Writer) Next(ticks int64, size int) {
	var syncpoint [2 * binary.MaxVarintLen64]byte
	b := appendPacket(w.scratch[:0], syncpointCode, appendNumbers(syncpoint[:0], ticks, 0))
	start := len(b)
	b = appendNumbers(append(b, 0), ticks+1, int64(size)) // frame code 0; with no time bits, a whole time is one more
	w.scratch = appendChecksum(b, start)
	_, _ = w.out.Write(w.scratch)
}

// appendPacket takes a body of under 4 KiB; a longer one would need a second checksum.
func appendPacket(b []byte, code uint64, body []byte) []byte {
	b = appendNumbers(binary.BigEndian.AppendUint64(b, code), int64(len(body)+4))
	return appendChecksum(append(b, body...), len(b))
}

// appendNumbers writes seven bits a byte, the highest first.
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
	crc := uint32(0)
	for _, c := range b[start:] {
		crc ^= uint32(c) << 24
		for range 8 {
			crc = crc<<1 ^ crc>>31*0x04c11db7
		}
	}
	return binary.BigEndian.AppendUint32(b, crc)
}
