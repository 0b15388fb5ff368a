package memory

import (
	"encoding/binary"
	"image"
	"math/bits"

	"twofold/internal/pixels/raster"
	"twofold/rr"
)

// channel is the samples of one channel, in a picture or in a frame.
type channel struct {
	plane plane
	first int // bytes from the start of a row to its first sample
	step  int // bytes from one sample to the next
}

func (p Picture) channel(c int) channel {
	at := p.format.channels[c]
	return channel{p.planes[at.plane], at.first * p.sampleBytes(), at.step * p.sampleBytes()}
}

// frameChannel returns a channel of a frame that holds a copy of p.
func (p Picture) frameChannel(f rr.Frame, c int) channel {
	at := p.format.rrChannels()[c]
	rows := plane{bytes: f.Planes[at.plane].Pix, stride: f.Planes[at.plane].Stride}
	return channel{rows, at.first * p.sampleBytes(), at.step * p.sampleBytes()}
}

// transfer is the copying of one channel.
type transfer struct {
	to, from channel
	size     image.Point
}

// copyTo copies the picture into a frame of its size.
func (p Picture) copyTo(f rr.Frame) {
	if p.hasSmallPixels() {
		p.copyPixels(p.frameChannel(f, 0), p.channel(0))
		return
	}
	var transfers []transfer
	for c := range p.format.channels {
		transfers = append(transfers, transfer{to: p.frameChannel(f, c), from: p.channel(c), size: p.channelSize(c)})
	}
	run(transfers, p.size.Y, p.recodings().toFrame)
}

// copyFrom is the reverse of copyTo.
func (p Picture) copyFrom(f rr.Frame) {
	if p.hasSmallPixels() {
		p.copyPixels(p.channel(0), p.frameChannel(f, 0))
		return
	}
	var transfers []transfer
	for c, at := range p.format.channels {
		if c > 0 && at == p.format.channels[0] {
			continue // the network keeps grey exactly grey, so its first channel is enough
		}
		transfers = append(transfers, transfer{to: p.channel(c), from: p.frameChannel(f, c), size: p.channelSize(c)})
	}
	run(transfers, p.size.Y, p.recodings().fromFrame)
}

// run does all channels of a row together, while that row is in the cache. Without a table, samples are bytes.
func run(transfers []transfer, rows int, table *recoding) {
	raster.Bands(rows, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			for i := range transfers {
				if t := &transfers[i]; y < t.size.Y {
					t.copyRow(y, table)
				}
			}
		}
	})
}

func (t *transfer) copyRow(y int, table *recoding) {
	to, toStep := t.to.plane.from(y)[t.to.first:], t.to.step
	from, fromStep := t.from.plane.from(y)[t.from.first:], t.from.step
	end := t.size.X * toStep
	switch {
	case table != nil:
		for i, j := 0, 0; i < end; i, j = i+toStep, j+fromStep {
			binary.LittleEndian.PutUint16(to[i:i+2], table[binary.LittleEndian.Uint16(from[j:j+2])])
		}
	case toStep == 1 && fromStep == 1:
		copy(to, from[:end])
	default:
		for i, j := 0, 0; i < end; i, j = i+toStep, j+fromStep {
			to[i] = from[j]
		}
	}
}

// hasSmallPixels reports whether a pixel is three or four adjacent bytes. These are the commonest formats, and moving
// whole pixels is several times quicker than moving samples.
func (p Picture) hasSmallPixels() bool { return p.depth == 8 && p.format.channels[0].step >= 3 }

// copyPixels copies between the plane of such a picture and that of a frame, in either direction.
func (p Picture) copyPixels(to, from channel) {
	blueFirst := p.format.channels[0].first != 0
	raster.Bands(p.size.Y, func(top, bottom int) {
		for y := top; y < bottom; y++ {
			toRow := to.plane.from(y)[:p.size.X*to.step]
			fromRow := from.plane.from(y)[:p.size.X*from.step]
			copyPixelRow(toRow, fromRow, to.step, from.step, blueFirst)
		}
	})
}

// copyPixelRow moves four bytes for each pixel. With pixels of three, the fourth is the next pixel's, and is written
// again. Only the last pixel has no next one.
func copyPixelRow(to, from []byte, toStep, fromStep int, exchange bool) {
	i, j := 0, 0
	for ; i < len(to)-toStep; i, j = i+toStep, j+fromStep {
		binary.LittleEndian.PutUint32(to[i:i+4:i+4], reorder(binary.LittleEndian.Uint32(from[j:j+4:j+4]), exchange))
	}
	var last [4]byte
	copy(last[:], from[j:])
	binary.LittleEndian.PutUint32(last[:], reorder(binary.LittleEndian.Uint32(last[:]), exchange))
	copy(to[i:], last[:])
}

// reorder exchanges the first and third bytes of a pixel, if asked to.
//
//	B G R A   reversed:   A R G B   rotated:   R G B A
func reorder(pixel uint32, exchange bool) uint32 {
	if exchange {
		return bits.RotateLeft32(bits.ReverseBytes32(pixel), -8)
	}
	return pixel
}
