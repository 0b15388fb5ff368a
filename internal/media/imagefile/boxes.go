package imagefile

import "slices"

// box is a part of a HEIC, AVIF or JPEG XL file. Its data may be further boxes. It is stored as
//
//	length of the whole: 4 | name: 4 | data
//
// A length of 1 means that one of 8 bytes follows the name, and 0 that the box runs to the end.
type box struct {
	name string
	data []byte
}

// splitBoxes returns the last box as far as the data goes.
func splitBoxes(data []byte) []box {
	boxes, _ := splitBoxesExactly(data)
	return boxes
}

// splitBoxesExactly also reports whether the last box is whole.
func splitBoxesExactly(data []byte) (boxes []box, whole bool) {
	whole = true
	for c := (cursor{data: data}); len(c.data) >= 8; {
		length := c.number(4) - 8
		name := string(c.bytes(4))
		if length == 1-8 {
			length = c.number(8) - 16
		}
		if length < 0 || length > len(c.data) {
			whole, length = length < 0, len(c.data)
		}
		boxes = append(boxes, box{name, c.bytes(length)})
	}
	return boxes, whole
}

// findBox returns the data of the first box of a name, or nil.
func findBox(boxes []box, name string) []byte {
	if i := slices.IndexFunc(boxes, func(b box) bool { return b.name == name }); i >= 0 {
		return boxes[i].data
	}
	return nil
}

func joinBoxes(boxes ...box) (data []byte) {
	for _, b := range boxes {
		data = append(append(data, b.header()...), b.data...)
	}
	return data
}

func (b box) header() []byte { return append(bigEndian(uint32(8+len(b.data))), b.name...) }

// versioned starts on the data of a box that opens with
//
//	version: 1 | flags: 3
func versioned(data []byte) (c *cursor, version, flags int) {
	c = &cursor{data: data}
	return c, c.number(1), c.number(3)
}

// unwrapEXIF returns the block in data that starts with the number of bytes to skip before it, as all these formats
// store it.
func unwrapEXIF(data []byte) []byte {
	c := cursor{data: data}
	c.bytes(c.number(4))
	return c.data
}
