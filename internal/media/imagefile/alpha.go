package imagefile

import "twofold/internal/pixels/raster"

const notAlphaWarning = "a channel that is not marked as alpha was dropped; --alpha separate keeps the first such"

// unmultiply turns colours that are stored multiplied by their alpha into plain ones.
func unmultiply(r raster.Raster) {
	r.Change(func(p raster.Pixel) raster.Pixel {
		for c := range raster.Alpha {
			p[c] = min(p[c]*raster.Full/max(p[raster.Alpha], 1), raster.Full)
		}
		return p
	})
}

// ignoreBlankAlpha takes an 8-bit alpha that is zero everywhere for padding, as browsers do. Screenshots are often
// saved so, and would come out blank.
func ignoreBlankAlpha(r raster.Raster) {
	for i := raster.Alpha; i < len(r.Pix); i += 4 {
		if r.Pix[i] != 0 {
			return
		}
	}
	r.MakeOpaque()
}
