package raster

import (
	"image"

	"twofold/internal/pixels/frame"
)

// Channel passes one channel of a raster through the network as a grey picture, which the network keeps exactly grey.
type Channel struct {
	Src, Dst Raster
	Index    int
}

// Load fills an RGBA tile with the channel of Src from at on.
func (c Channel) Load(tile frame.Frame, at image.Point) {
	bytes, step := c.Src.Bytes, c.Src.Channels
	for y := range tile.Size.Y {
		from, to := c.Src.Row(at.Y+y), tile.Row(0, y)
		for x := range tile.Size.X {
			v := Get(from, (at.X+x)*step+c.Index, bytes)
			for i := range 3 {
				Set(to, 4*x+i, bytes, v)
			}
		}
	}
}

// Store takes an RGBA tile as the channel of Dst from at on.
func (c Channel) Store(tile frame.Frame, at image.Point) {
	bytes, step := c.Dst.Bytes, c.Dst.Channels
	for y := range tile.Size.Y {
		from, to := tile.Row(0, y), c.Dst.Row(at.Y+y)
		for x := range tile.Size.X {
			Set(to, (at.X+x)*step+c.Index, bytes, Get(from, 4*x, bytes))
		}
	}
}
