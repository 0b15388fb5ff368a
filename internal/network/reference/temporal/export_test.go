package temporal

import (
	"encoding/binary"
	"image"
)

// PlanesOf returns a history's planes one after the other, as the trainer holds them.
func PlanesOf(bytes []byte, input image.Point) (all []byte) {
	h := historyIn(bytes, input, mirror{})
	for p := range planes {
		for i := range 4 * input.X * input.Y {
			all = binary.LittleEndian.AppendUint16(all, uint16(h.plane(p)(i%(2*input.X), i/(2*input.X))))
		}
	}
	return all
}
