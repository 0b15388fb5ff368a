// Package memory upscales pictures in the layouts that C programs have. Package rr reads some of them where they lie;
// the others are copied into one of its layouts, and back.
package memory

import "twofold/rr"

// maxPlanes is the most planes that a format has.
const maxPlanes = 4

// Format says where the channels of a picture lie.
type Format struct {
	name   string
	layout rr.Layout // in which rr takes it
	// channels holds R, G, B and perhaps a fourth, or Y, Cb and Cr. Grey has one place three times.
	channels []place
	alpha    bool // whether the fourth channel is alpha, and not padding
	highBits bool // whether a sample lies in the high bits of its two bytes
}

// place locates a channel. Both first and step count samples: the G of BGRA has first 1 and step 4.
//
//	B G R A B G R A B G ...
//	  ^       ^       ^
type place struct {
	plane int
	first int
	step  int
}

// The formats, which twofold.h describes.
var (
	Grey      = &Format{name: "GREY", channels: packed(1, 0, 0, 0)}
	GreyAlpha = &Format{name: "GREY_ALPHA", channels: packed(2, 0, 0, 0, 1), alpha: true}
	RGB       = &Format{name: "RGB", channels: packed(3, 0, 1, 2)}
	BGR       = &Format{name: "BGR", channels: packed(3, 2, 1, 0)}
	RGBA      = &Format{name: "RGBA", channels: packed(4, 0, 1, 2, 3), alpha: true}
	BGRA      = &Format{name: "BGRA", channels: packed(4, 2, 1, 0, 3), alpha: true}
	RGBX      = &Format{name: "RGBX", channels: packed(4, 0, 1, 2, 3)}
	BGRX      = &Format{name: "BGRX", channels: packed(4, 2, 1, 0, 3)}

	PlanarRGB  = &Format{name: "PLANAR_RGB", channels: planar(3)}
	PlanarRGBA = &Format{name: "PLANAR_RGBA", channels: planar(4), alpha: true}

	YUV444 = &Format{name: "YUV444", layout: rr.YCbCr444, channels: planar(3)}
	YUV422 = &Format{name: "YUV422", layout: rr.YCbCr422, channels: planar(3)}
	YUV420 = &Format{name: "YUV420", layout: rr.YCbCr420, channels: planar(3)}
	NV12   = &Format{name: "NV12", layout: rr.YCbCr420, channels: pairedChroma}
	P010   = &Format{name: "P010", layout: rr.YCbCr420, channels: pairedChroma, highBits: true}
)

var pairedChroma = []place{
	{plane: 0, first: 0, step: 1},
	{plane: 1, first: 0, step: 2},
	{plane: 1, first: 1, step: 2},
}

// packed returns the places of channels that share one plane, with step samples a pixel.
func packed(step int, firsts ...int) []place {
	places := make([]place, len(firsts))
	for i, first := range firsts {
		places[i] = place{first: first, step: step}
	}
	return places
}

// planar returns the places of channels that have a plane each.
func planar(channels int) []place {
	places := make([]place, channels)
	for i := range places {
		places[i] = place{plane: i, step: 1}
	}
	return places
}

// IsYCbCr reports whether the format holds luma and chroma.
func (f *Format) IsYCbCr() bool { return f.layout != rr.RGBA }

// rrChannels returns where the channels lie in a frame of package rr.
func (f *Format) rrChannels() []place {
	if f.IsYCbCr() {
		return YUV444.channels
	}
	return RGBA.channels
}
