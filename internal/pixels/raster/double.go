package raster

import "twofold/internal/pixels/frame"

// Network doubles the colours of one frame. With a converter, only the format and the size of the frames count.
type Network func(dst, src frame.Frame, converter frame.Converter) error

// Double upscales a picture whose fourth channel, if it has one, is opacity. The network runs once for colour or grey,
// once more for alpha, and a third time if the clear pixels hide more than one colour.
//
// It may change src unless that is shared. With wrap, the picture continues from its opposite edges.
func Double(src Raster, shared, wrap bool, network Network) (Raster, error) {
	if src.Opaque() {
		return doubleColours(src, network)
	}
	hidden, varies := src.hiddenColour()
	dst, err := DoubleSeparately(src.Visible(shared || varies, wrap), network)
	if err != nil {
		return dst, err
	}
	dst.Settle(src, wrap)
	if varies {
		return dst, network(dst.Frame(), src.Frame(), hiddenColours{dst: dst, src: src})
	}
	if hidden != nil {
		dst.hideOne(hidden)
	}
	return dst, nil
}

// DoubleSeparately upscales a picture whose fourth channel has nothing to do with its colours.
func DoubleSeparately(src Raster, network Network) (Raster, error) {
	dst, err := doubleColours(src, network)
	if err != nil || src.Opaque() {
		return dst, err
	}
	return dst, network(dst.Frame(), src.Frame(), Channel{Src: src, Dst: dst, Index: Alpha})
}

// doubleColours gives an opaque result.
func doubleColours(src Raster, network Network) (Raster, error) {
	dst := src.Blank(src.Size.Mul(2))
	var grey frame.Converter
	if src.Channels == 1 {
		grey = Channel{Src: src, Dst: dst}
	}
	return dst, network(dst.Frame(), src.Frame(), grey)
}
