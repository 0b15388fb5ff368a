package imagefile

import "encoding/binary"

// TIFF 6.0 tags and field types. An EXIF block is a small TIFF file.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagPlanar          = 284
	tagSoftware        = 305
	tagPredictor       = 317
	tagTileWidth       = 322
	tagExtraSamples    = 338
	tagProfile         = 34675

	typeByte      = 1
	typeText      = 2
	typeShort     = 3
	typeLong      = 4
	typeUndefined = 7

	entrySize = 12

	// Values of tagPhotometric.
	tiffGrey  = 1
	tiffRGB   = 2
	tiffCMYK  = 5
	tiffYCbCr = 6

	// Values of tagExtraSamples.
	notAlpha           = 0
	premultipliedAlpha = 1
	straightAlpha      = 2
)

// field is the value of a tag: its first number, or its bytes.
type field struct {
	number uint32
	bytes  []byte
	entry  []byte // where it stands in the file
}

// directory maps tags to values. A missing or unreadable one is zero.
type directory map[uint16]field

func tiffOrder(data []byte) binary.ByteOrder {
	if data[0] == 'I' {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// firstDirectory returns the tags of a TIFF file's first picture, and the
// offset of the next directory.
func firstDirectory(data []byte) (fields directory, next uint32, ok bool) {
	if len(data) < 8 || string(data[:2]) != "II" && string(data[:2]) != "MM" {
		return nil, 0, false
	}
	return directoryAt(data, tiffOrder(data).Uint32(data[4:]))
}

func directoryAt(data []byte, offset uint32) (fields directory, next uint32, ok bool) {
	order := tiffOrder(data)
	count, ok := part(data, offset, 2)
	if !ok {
		return nil, 0, false
	}
	entries, ok := part(data[offset:], 2, entrySize*int(order.Uint16(count)))
	if !ok {
		return nil, 0, false
	}
	if link, ok := part(data[offset:], 2+len(entries), 4); ok {
		next = order.Uint32(link)
	}
	fields = directory{}
	for ; len(entries) > 0; entries = entries[entrySize:] {
		f := readField(data, entries[:entrySize])
		f.entry = entries[:entrySize]
		fields[order.Uint16(entries)] = f
	}
	return fields, next, true
}

func readField(data, entry []byte) field {
	order := tiffOrder(data)
	var unit uint64
	switch order.Uint16(entry[2:]) {
	case typeByte, typeUndefined:
		unit = 1
	case typeShort:
		unit = 2
	case typeLong:
		unit = 4
	}
	length := unit * uint64(order.Uint32(entry[4:]))
	value := entry[8:][:min(length, 4)]
	if length > 4 {
		value, _ = part(data, uint64(order.Uint32(entry[8:])), length)
	}
	switch {
	case len(value) == 0:
		return field{}
	case unit == 2:
		return field{number: uint32(order.Uint16(value))}
	case unit == 4:
		return field{number: order.Uint32(value)}
	}
	return field{number: uint32(value[0]), bytes: value}
}
