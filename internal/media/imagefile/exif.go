package imagefile

import (
	"math"

	"twofold/internal/media/metadata"
)

// readEXIF takes the first EXIF block of a file, with its orientation and its resolution.
func (p *page) readEXIF(block []byte) {
	if !p.metadata.EXIF.Empty() {
		return
	}
	exif, err := metadata.ParseEXIF(block)
	if err != nil {
		p.warn("its EXIF block is damaged, and is left out")
		return
	}
	p.metadata.EXIF = exif
	p.orientation = exif.Orientation()
	p.metadata.Resolution = exif.Resolution().Or(p.metadata.Resolution)
}

// readResolution takes the one that a format keeps outside EXIF.
func (p *page) readResolution(r metadata.Resolution) {
	p.metadata.Resolution = p.metadata.Resolution.Or(r)
}

// turnedByDecoder is for the formats whose container states the orientation, and whose EXIF only repeats it.
func (p *page) turnedByDecoder(o metadata.Orientation) {
	p.orientation, p.turned = o, true
	p.size = o.Size(p.size)
}

// exifBlock returns nil if there is nothing to write.
func (o *output) exifBlock(exif metadata.EXIF, limit int) []byte {
	if exif.Empty() {
		return nil
	}
	block, whole := exif.Block(limit)
	if !whole {
		o.warn("%s cannot hold all of its EXIF data, so the largest fields are left out", o.codec.name)
	}
	return block
}

// exifAndResolution returns the block for a format that has no other place for the resolution, and none for IPTC.
func (o *output) exifAndResolution() []byte {
	if o.metadata.IPTC != nil {
		o.warn("%s cannot hold IPTC data, so that is left out", o.codec.name)
	}
	return o.exifBlock(o.metadata.EXIF.WithResolution(o.metadata.Resolution), math.MaxInt32)
}
