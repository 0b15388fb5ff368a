package raster

import "twofold/internal/pixels/frame"

// Network doubles the colours of one frame. With a converter, only the format and the size of the frames count.
type Network func(dst, src frame.Frame, converter frame.Converter) error

// Double upscales a picture with one run of the network for colour or grey, and one more for alpha. It may change src
// unless that is shared. With wrap, the picture continues from its opposite edges.
func Double(src Raster, shared, wrap bool, network Network) (Raster, error) {
	opaque := src.Opaque()
	if !opaque {
		src = src.Visible(shared, wrap)
	}
	dst := src.Blank(src.Size.Mul(2))

	var grey frame.Converter
	if src.Channels == 1 {
		grey = Channel{Src: src, Dst: dst}
	}
	if err := network(dst.Frame(), src.Frame(), grey); err != nil || opaque {
		return dst, err
	}

	if err := network(dst.Frame(), src.Frame(), Channel{Src: src, Dst: dst, Index: Alpha}); err != nil {
		return dst, err
	}
	dst.Settle(src, wrap)
	return dst, nil
}
