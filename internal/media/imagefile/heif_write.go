package imagefile

import (
	"errors"
	"maps"
	"math"
	"slices"

	"twofold/internal/media/metadata"
	"twofold/internal/pixels/raster"
)

// heifEncoder has libvips encode the pixels of HEIC or AVIF, and writes the container anew with all the rest. libvips
// itself would rewrite EXIF, add its own, and drop the colour space of high dynamic range.
type heifEncoder struct{ *output }

func newHEIFEncoder(o *output) encoder { return heifEncoder{o} }

func (e heifEncoder) add(r raster.Raster, _ delay) error {
	// Apple reads no HEIC of 12 bits, and libheif 1.15 cannot write an AVIF of 10.
	compression, depth := "av1", "12"
	if e.codec.format == HEIC {
		compression, depth = "hevc", "10"
	}
	if r.Bytes == 1 {
		depth = "8"
	} else {
		e.warn("%s is written with %s bits a sample", e.codec.name, depth)
	}
	l := layout{alpha: !r.Opaque()}
	encoded, err := e.saveWithVips(withAlpha(r), l, nil, "heifsave", "--compression", compression, "--bitdepth", depth)
	if err != nil {
		return err
	}
	f, err := parseHEIFFile(encoded)
	if err != nil || len(f.items[f.primary].extents) == 0 {
		return errors.New("libvips wrote a file that cannot be read")
	}
	f.removeMetadata()
	e.describeColour(f.items[f.primary], l)
	if exif := e.exifAndResolution(); exif != nil {
		skip := bigEndian(uint32(len(metadata.EXIFPrefix)))
		f.addMetadata("Exif\x00", slices.Concat(skip, []byte(metadata.EXIFPrefix), exif))
	}
	if e.metadata.XMP != nil {
		f.addMetadata("mime\x00"+heifXMPType+"\x00", e.metadata.XMP)
	}
	e.put(f.pieces(e.options.Seal)...)
	return nil
}

func (heifEncoder) finish() error { return nil }

// describeColour gives the picture its profile or its code points, and its pixels' shape.
func (e heifEncoder) describeColour(picture *heifItem, l layout) {
	add := func(name string, data []byte) {
		picture.properties = append(picture.properties, heifProperty{box: box{name, data}})
	}
	picture.properties = slices.DeleteFunc(picture.properties, func(p heifProperty) bool {
		return isColourProperty(p) && !isCodePoints(p)
	})
	points, stated := e.page.codePoints()
	profile := e.profileFor(l)
	if profile != nil {
		add("colr", append([]byte("prof"), profile...))
		points, stated = codePoints{primaries: unspecified, transfer: unspecified}, true
	}
	if stated {
		// libheif's matrix where it names none: BT.601, in the full range.
		nclx := []byte("nclx\x00\x00\x00\x00\x00\x06\x80")
		if i := slices.IndexFunc(picture.properties, isCodePoints); i >= 0 {
			copy(nclx, picture.properties[i].data)
			picture.properties = slices.Delete(picture.properties, i, i+1)
		}
		nclx[5], nclx[7] = points.primaries, points.transfer
		add("colr", nclx)
	} else {
		e.warnOfChunks()
	}
	if shape := e.metadata.Resolution.Shape(); shape.X != shape.Y {
		add("pasp", bigEndian([]uint32{uint32(shape.X), uint32(shape.Y)}))
	}
	// The properties that describe must come before those that transform.
	rank := func(p heifProperty) int { return slices.Index([]string{"clap", "irot", "imir"}, p.name) }
	slices.SortStableFunc(picture.properties, func(a, b heifProperty) int { return rank(a) - rank(b) })
}

func isCodePoints(p heifProperty) bool { return isColourProperty(p) && startsWith("nclx")(p.data) }

func (f *heifFile) removeMetadata() {
	maps.DeleteFunc(f.items, func(_ int, item *heifItem) bool { return item.kind == "Exif" || item.isXMP() })
	f.references = slices.DeleteFunc(f.references, func(r heifReference) bool { return f.items[r.from] == nil })
}

// addMetadata adds an item that describes the primary one. description is its entry from the kind on.
func (f *heifFile) addMetadata(description string, data []byte) {
	const version2Hidden = "\x02\x00\x00\x01"
	id := slices.Max(slices.Collect(maps.Keys(f.items))) + 1
	entry := slices.Concat([]byte(version2Hidden), shorts(id, 0), []byte(description))
	f.items[id] = &heifItem{entry: entry, extents: [][]byte{data}}
	f.references = append(f.references, heifReference{kind: "cdsc", from: id, to: []int{f.primary}})
}

func shorts(values ...int) (data []byte) {
	for _, value := range values {
		data = append(data, bigEndian(uint16(min(value, math.MaxUint16)))...)
	}
	return data
}

// pieces returns the file. Its boxes have the layouts that parseHEIFFile reads, in version 0.
func (f *heifFile) pieces(seal string) [][]byte {
	ids := slices.Sorted(maps.Keys(f.items))
	var content []byte
	for _, id := range ids {
		content = append(content, slices.Concat(f.items[id].extents...)...)
	}
	start := func(contentOffset int) []byte {
		boxes := joinBoxes(box{"ftyp", f.brands}, f.metaBox(ids, contentOffset), box{"free", []byte(seal)})
		return append(boxes, box{"mdat", content}.header()...)
	}
	return [][]byte{start(len(start(0))), content}
}

func (f *heifFile) metaBox(ids []int, offset int) box {
	const offsetsAndLengthsOf4Bytes, essential = 0x4400, 0x80
	version0 := func(data ...[]byte) []byte { return append(make([]byte, 4), slices.Concat(data...)...) }
	var entries, list, references []box
	var locations, associations []byte
	withProperties := 0
	for _, id := range ids {
		item := f.items[id]
		entries = append(entries, box{"infe", item.entry})

		length := len(slices.Concat(item.extents...))
		locations = slices.Concat(locations, shorts(id, 0, 1), bigEndian([]uint32{uint32(offset), uint32(length)}))
		offset += length

		if len(item.properties) > 0 {
			withProperties++
			associations = append(append(associations, shorts(id)...), byte(len(item.properties)))
		}
		for _, property := range item.properties {
			list = append(list, property.box)
			place := byte(len(list))
			if property.essential {
				place |= essential
			}
			associations = append(associations, place)
		}
	}
	for _, r := range f.references {
		references = append(references, box{r.kind, append(shorts(r.from, len(r.to)), shorts(r.to...)...)})
	}
	boxes := []box{
		{"hdlr", f.handler},
		{"pitm", version0(shorts(f.primary))},
		{"iloc", version0(shorts(offsetsAndLengthsOf4Bytes, len(ids)), locations)},
		{"iinf", version0(shorts(len(ids)), joinBoxes(entries...))},
		{"iprp", joinBoxes(
			box{"ipco", joinBoxes(list...)},
			box{"ipma", version0(bigEndian(uint32(withProperties)), associations)},
		)},
	}
	if len(references) > 0 {
		boxes = append(boxes, box{"iref", version0(joinBoxes(references...))})
	}
	return box{"meta", version0(joinBoxes(boxes...))}
}
