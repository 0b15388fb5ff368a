package imagefile

import (
	"bytes"
	"fmt"
	"image"

	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

const (
	// maxProfile is the largest ICC profile that every format can hold: JPEG's 255 segments.
	maxProfile = 255 * jpegProfilePart

	damagedProfile = "its colour profile is damaged and was dropped"
)

// profileSpace returns the colour space that an ICC profile describes: "RGB ",
// "GRAY", "CMYK" and so on, or "" for what is no profile.
func profileSpace(profile []byte) string {
	if len(profile) < 128 || len(profile) > maxProfile || string(profile[36:40]) != "acsp" {
		return ""
	}
	return string(profile[16:20])
}

func (c *contents) checkProfile() {
	if c.profile != nil && profileSpace(c.profile) == "" {
		c.warn(damagedProfile)
		c.profile = nil
	}
}

// inksToSRGB converts print colours through their profile. The plain formula,
// which serves files without one, would make them far too bright and saturated.
func inksToSRGB(img *image.CMYK, profile []byte) (_ image.Image, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts a profile's tables
			err = fmt.Errorf("its CMYK profile cannot be used: %v", cause)
		}
	}()
	pipeline, err := inkPipeline(profile)
	if err != nil {
		return nil, fmt.Errorf("its CMYK profile cannot be used: %w", err)
	}
	r := raster{img.Pix, img.Stride, img.Rect.Size(), 4, 1}
	var ink, light [4]float64
	for y := range r.size.Y {
		for pixel := r.row(y); len(pixel) > 0; pixel = pixel[4:] {
			for i := range ink {
				ink[i] = float64(pixel[i]) / 255
			}
			pipeline.TransformGeneral(light[:], ink[:])
			for i := range 3 {
				pixel[i] = byte(min(max(light[i], 0), 1)*255 + 0.5)
			}
			pixel[3] = 0xff
		}
	}
	return r.image(), nil
}

func inkPipeline(profile []byte) (*icc.Pipeline, error) {
	parsed, err := icc.NewProfileReader(bytes.NewReader(profile)).ReadProfile()
	if err != nil {
		return nil, err
	}
	const inks, blackPoint, clamp, mapGamut, optimize = 4, true, true, false, true
	return parsed.CreateTransformerToSRGB(icc.RelativeColorimetricRenderingIntent, blackPoint, inks, clamp, mapGamut, optimize)
}
