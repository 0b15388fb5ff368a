package imagefile

import (
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/bmp"
)

// parseBMP finds the profile that a version 5 header may point to.
func parseBMP(data []byte, c *contents) error {
	const fileHeader, version5 = 14, 124
	word := binary.LittleEndian.Uint32
	info := data[fileHeader:]
	if len(info) >= version5 && word(info) == version5 && string(info[56:60]) == "DEBM" {
		profile, _ := part(info, word(info[112:]), word(info[116:]))
		c.profile = append([]byte{}, profile...)
	}
	c.still(data, decodeBMP)
	return nil
}

// decodeBMP takes a fourth byte that is zero everywhere for padding, as browsers
// do. Screenshots are often saved so, and would come out blank.
func decodeBMP(r io.Reader) (image.Image, error) {
	img, err := bmp.Decode(r)
	if m, ok := img.(*image.NRGBA); ok {
		for i := 3; i < len(m.Pix); i += 4 {
			if m.Pix[i] != 0 {
				return img, err
			}
		}
		for i := 3; i < len(m.Pix); i += 4 {
			m.Pix[i] = 0xff
		}
	}
	return img, err
}
