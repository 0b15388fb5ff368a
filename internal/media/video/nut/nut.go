// Package nut frames one stream of raw video in the NUT container, version 3, for the pipes to and from ffmpeg. Raw
// video and Y4M have no timestamps, and Matroska rounds them to milliseconds; NUT keeps them in any time base.
//
// Only the framing is here: the caller moves each frame's pixels through the same buffered pipe.
package nut

import (
	"image"

	"twofold/internal/media/video/y4m"
)

const fileID = "nut/multimedia container\x00"

// The codes that start packets.
const (
	mainCode      = 'N'<<56 | 'M'<<48 | 0x7a561f5f04ad
	streamCode    = 'N'<<56 | 'S'<<48 | 0x11405bf2f9db
	infoCode      = 'N'<<56 | 'I'<<48 | 0xab68b596ba78
	syncpointCode = 'N'<<56 | 'K'<<48 | 0xe4adeeca4569
)

// The flags of a frame.
const (
	flagKey      = 1
	flagPTS      = 8
	flagStream   = 16
	flagSize     = 32
	flagChecksum = 64
	flagCoded    = 4096
)

// Stream describes the video.
type Stream struct {
	Size   image.Point
	Aspect y4m.Ratio // of a pixel; zero if unknown
	Tick   y4m.Ratio // the unit of timestamps in seconds, in lowest terms
}
