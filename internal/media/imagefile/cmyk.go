package imagefile

import (
	"bytes"
	"fmt"
	"image"
	"slices"

	"github.com/kovidgoyal/imaging/prism/meta/icc"

	"twofold/internal/pixels/frame"
	"twofold/internal/pixels/raster"
)

// inkProfile is the profile of a picture in CMYK, or nil if it has none.
type inkProfile []byte

// takeInkProfile removes a CMYK profile from the page, since it is used up on the pixels.
func (p *page) takeInkProfile() (profile inkProfile) {
	if profileSpace(p.profile) == "CMYK" {
		profile, p.profile = p.profile, nil
	}
	return profile
}

// rasterOf takes a library decoder's results, and converts print colours through the profile. The plain formula,
// which serves files without one, makes them far too bright and saturated.
func (profile inkProfile) rasterOf(img image.Image, err error) (raster.Raster, error) {
	inks, isCMYK := img.(*image.CMYK)
	if err != nil || !isCMYK || profile == nil {
		return rasterOf(img, err)
	}
	pipeline, err := profile.pipeline()
	if err != nil {
		return raster.Raster{}, fmt.Errorf("its CMYK profile cannot be used: %w", err)
	}
	inPlace := frame.Plane{Pix: inks.Pix, Stride: inks.Stride}
	r := raster.Raster{Plane: inPlace, Size: inks.Rect.Size(), Channels: 4, Bytes: 1}
	var ink, light [4]float64
	for y := range r.Size.Y {
		for pixel := range slices.Chunk(r.Row(y), 4) {
			for i := range ink {
				ink[i] = float64(pixel[i]) / 255
			}
			pipeline.TransformGeneral(light[:], ink[:])
			for i := range 3 {
				pixel[i] = byte(min(max(light[i], 0), 1)*255 + 0.5)
			}
			pixel[raster.Alpha] = 0xff
		}
	}
	return r, nil
}

func (profile inkProfile) pipeline() (*icc.Pipeline, error) {
	parsed, err := icc.NewProfileReader(bytes.NewReader(profile)).ReadProfile()
	if err != nil {
		return nil, err
	}
	const (
		intent                      = icc.RelativeColorimetricRenderingIntent
		inks                        = 4
		blackPoint, clamp, optimize = true, true, true
		mapGamut                    = false
	)
	return parsed.CreateTransformerToSRGB(intent, blackPoint, inks, clamp, mapGamut, optimize)
}
