package imagefile

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"twofold/internal/pixels/raster"
)

// maxProfile is the largest ICC profile that every format can hold: JPEG's 255 segments.
const maxProfile = 255 * jpegProfilePart

// profileSpace returns the colour space that an ICC profile describes: "RGB ", "GRAY", "CMYK" and so on, or "" for
// what is no profile.
func profileSpace(profile []byte) string {
	if len(profile) < 128 || len(profile) > maxProfile || string(profile[36:40]) != "acsp" {
		return ""
	}
	return string(profile[16:20])
}

// codePoints describe colours by the numbers of ITU-T H.273, as in a PNG's cICP chunk.
type codePoints struct{ primaries, transfer, matrix, fullRange byte }

// Some of those numbers.
const (
	primariesSRGB = 1
	transferSRGB  = 13
	unspecified   = 2
)

func (c codePoints) chunk() pngChunk {
	return pngChunk{"cICP", []byte{c.primaries, c.transfer, c.matrix, c.fullRange}}
}

func (p *page) codePoints() (codePoints, bool) {
	i := slices.IndexFunc(p.chunks, func(c pngChunk) bool { return c.name == "cICP" && len(c.data) == 4 })
	if i < 0 {
		return codePoints{}, false
	}
	data := p.chunks[i].data
	return codePoints{data[0], data[1], data[2], data[3]}, true
}

// profile returns the ICC profile that says the same, which is nil for sRGB. There is none for high dynamic range.
func (c codePoints) profile() (_ []byte, exists bool) {
	primaries, knownPrimaries := codedPrimaries[c.primaries]
	curve, knownCurve := codedCurves[c.transfer]
	switch {
	case !knownPrimaries || !knownCurve:
		return nil, false
	case primaries == codedPrimaries[primariesSRGB] && curve == codedCurves[transferSRGB]:
		return nil, true
	}
	return matrixProfile(primaries, curve), true
}

// settleColour gives a page a profile if it states its colours in a way that few formats and programs know.
func (p *page) settleColour() {
	if p.profile != nil && profileSpace(p.profile) == "" {
		p.warn("its colour profile is damaged and was dropped")
		p.profile = nil
	}
	if p.profile != nil || p.grey {
		return
	}
	if points, stated := p.codePoints(); stated {
		p.profile, _ = points.profile()
	} else if p.metadata.EXIF.SaysAdobeRGB() && !slices.ContainsFunc(p.chunks, isSRGBChunk) {
		p.profile = matrixProfile(adobePrimaries, adobeCurve)
	}
}

func isSRGBChunk(c pngChunk) bool { return c.name == "sRGB" }

// needsChunks reports whether the page would look different without PNG's colour chunks.
func (p *page) needsChunks() bool {
	if points, stated := p.codePoints(); stated {
		_, exists := points.profile()
		return !exists && p.profile == nil
	}
	if p.profile != nil || slices.ContainsFunc(p.chunks, isSRGBChunk) {
		return false
	}
	// What every reader assumes, in units of 1/100000: the gamma; and white, red, green and blue.
	usual := map[string][]float64{"gAMA": {45455}, "cHRM": {31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000}}
	for _, chunk := range p.chunks {
		for i, want := range usual[chunk.name] {
			value, ok := part(chunk.data, 4*i, 4)
			if !ok || math.Abs(float64(binary.BigEndian.Uint32(value))-want) >= 1000 {
				return true
			}
		}
	}
	return false
}

// isNarrow reports whether black and white are 16 and 235, as in video. Only PNG can say so.
func (p *page) isNarrow() bool {
	points, stated := p.codePoints()
	return stated && points.fullRange == 0
}

// widen stretches narrow samples to the full range.
func widen(r raster.Raster) {
	level := uint32(257) // an 8-bit level as a Pixel has it
	if r.Bytes == 2 {
		level = 256 // at 16 bits, the standard shifts
	}
	black, span := 16*level, 219*level
	r.Change(func(p raster.Pixel) raster.Pixel {
		for c := range raster.Alpha {
			p[c] = (min(max(p[c], black)-black, span)*raster.Full + span/2) / span
		}
		return p
	})
}

// profileFor returns the colour profile if it describes what is being stored.
func (o *output) profileFor(l layout) []byte {
	profile, space := o.page.profile, "RGB "
	if l.grey {
		space = "GRAY"
	}
	if profile != nil && profileSpace(profile) != space {
		name := bytes.TrimSpace([]byte(profileSpace(profile)))
		o.warn("its %s profile does not describe the output's channels and was dropped", name)
		return nil
	}
	return profile
}
