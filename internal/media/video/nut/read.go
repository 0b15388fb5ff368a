package nut

import (
	"bufio"
	"errors"
	"image"
	"io"

	"twofold/internal/media/video/y4m"
)

var errUnexpected = errors.New("the frames are not in the expected NUT framing")

// frameCode is what a frame's first byte stands for.
type frameCode struct{ flags, step, sizeFactor, size int64 }

// Reader reads what ffmpeg writes. It trusts the pipe, and checks no checksums.
type Reader struct {
	Stream
	in       *bufio.Reader
	codes    [256]frameCode
	timeBits int64
	ticks    int64 // of the last frame or syncpoint

	offset int64 // counts the bytes of headers
	err    error // the first; after it, every byte reads as zero
}

// NewReader reads the headers. It returns io.EOF if the input is empty.
func NewReader(in *bufio.Reader) (*Reader, error) {
	if id, err := in.Peek(len(fileID)); err != nil {
		return nil, err
	} else if string(id) != fileID {
		return nil, errUnexpected
	}
	r := &Reader{in: in}
	r.skip(int64(len(fileID)))
	for r.Size.X == 0 && r.err == nil {
		r.expect(r.byte() == 'N')
		r.packet()
	}
	r.expect(r.Tick.Num > 0 && r.Tick.Den > 0)
	return r, r.err
}

// Next reads up to the pixels of the next frame, and returns its time and size. At the end it returns io.EOF.
func (r *Reader) Next() (ticks int64, size int, err error) {
	for r.err == nil {
		first, err := r.in.ReadByte()
		if err != nil {
			return 0, 0, err
		}
		if first != 'N' {
			size = r.frame(r.codes[first])
			break
		}
		r.packet()
	}
	return r.ticks, size, r.err
}

func (r *Reader) frame(code frameCode) (size int) {
	if code.flags&flagCoded != 0 {
		code.flags ^= r.number()
	}
	r.expect(code.flags&^(flagKey|flagPTS|flagStream|flagSize|flagChecksum|flagCoded) == 0)
	if code.flags&flagStream != 0 {
		r.number()
	}
	if code.flags&flagPTS == 0 {
		r.ticks += code.step
	} else if coded, mask := r.number(), int64(1)<<r.timeBits-1; coded > mask {
		r.ticks = coded - mask - 1
	} else { // only the low bits, of the nearest such time
		earliest := r.ticks - mask/2
		r.ticks = earliest + (coded-earliest)&mask
	}
	if code.flags&flagSize != 0 {
		code.size += code.sizeFactor * r.number()
	}
	if code.flags&flagChecksum != 0 {
		r.skip(4)
	}
	return int(code.size)
}

// packet reads a packet whose first byte has been read.
func (r *Reader) packet() {
	code := uint64('N')
	for range 7 {
		code = code<<8 | uint64(r.byte())
	}
	size := r.number()
	if size > 4096 {
		r.skip(4)
	}
	end := r.offset + size
	switch code {
	case mainCode:
		r.mainHeader()
	case streamCode:
		r.streamHeader()
	case syncpointCode:
		r.ticks = r.number()
	}
	r.skip(end - r.offset)
}

func (r *Reader) mainHeader() {
	version, streams, _, timeBases := r.number(), r.number(), r.number(), r.number()
	r.expect(version == 3 && streams == 1 && timeBases == 1)
	r.Tick = r.ratio()
	// A run of codes gives as many fields as it needs. The first three last from the run before.
	const step, factor, size, count = 0, 1, 3, 5
	fields := [6]int64{factor: 1}
	for i := 0; i < len(r.codes) && r.err == nil; {
		flags, given := r.number(), r.number()
		fields[size] = 0
		for f := int64(0); f < given && r.err == nil; f++ {
			if v := r.number(); f <= count {
				fields[f] = v
			}
		}
		if given <= count {
			fields[count] = fields[factor] - fields[size]
		}
		r.expect(fields[count] > 0)
		for j := int64(0); j < fields[count] && i < len(r.codes); i++ {
			if i != 'N' {
				r.codes[i] = frameCode{flags, signed(fields[step]), fields[factor], fields[size] + j}
				j++
			}
		}
	}
}

func (r *Reader) streamHeader() {
	_, _ = r.number(), r.number() // number and class
	r.skip(r.number())            // tag
	_, r.timeBits, _, _, _ = r.number(), r.number(), r.number(), r.number(), r.number()
	r.skip(r.number()) // extra data
	r.Size = image.Pt(int(r.number()), int(r.number()))
	r.Aspect = r.ratio()
}

func (r *Reader) expect(ok bool) {
	if !ok && r.err == nil {
		r.err = errUnexpected
	}
}

func (r *Reader) byte() (b byte) {
	if r.err == nil {
		r.offset++
		if b, r.err = r.in.ReadByte(); errors.Is(r.err, io.EOF) {
			r.err = io.ErrUnexpectedEOF
		}
	}
	return b
}

func (r *Reader) skip(bytes int64) {
	for ; bytes > 0 && r.err == nil; bytes-- {
		r.byte()
	}
}

func (r *Reader) number() (n int64) {
	for {
		b := r.byte()
		if n = n<<7 | int64(b&0x7f); b < 0x80 {
			return n
		}
	}
}

func (r *Reader) ratio() y4m.Ratio { return y4m.Ratio{Num: int(r.number()), Den: int(r.number())} }

// signed maps 0, 1, 2, 3, 4 to 0, 1, -1, 2, -2.
func signed(n int64) int64 {
	if n%2 == 0 {
		return -n / 2
	}
	return (n + 1) / 2
}
