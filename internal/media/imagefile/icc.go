package imagefile

import "slices"

// primaries are the colours of red, green and blue as X, Y and Z, adapted to ICC's white (D50) by the Bradford method.
// Like all numbers in a profile, they count in units of 1/65536.
type primaries struct {
	name    string
	colours [3][3]int32
}

// curve turns a sample x into light: (a*x + b)^gamma from x = d on, and c*x below.
type curve struct{ gamma, a, b, c, d int32 }

func power(gamma int32) curve { return curve{gamma: gamma, a: 1 << 16} }

var (
	iccWhite = [3]int32{63190, 65536, 54061}

	adobePrimaries = primaries{
		"Compatible with Adobe RGB (1998)",
		[3][3]int32{{39960, 20389, 1276}, {13453, 41004, 3989}, {9777, 4143, 48796}},
	}
	adobeCurve = power(563 << 8) // 2.2, as its specification rounds that

	srgbPrimaries = primaries{"BT.709", [3][3]int32{{28576, 14581, 912}, {25239, 46983, 6361}, {9375, 3972, 46787}}}
	srgbCurve     = curve{gamma: 157286, a: 62119, b: 3417, c: 5072, d: 2651}
)

// codedPrimaries and codedCurves go by the numbers of ITU-T H.273.
var (
	codedPrimaries = map[byte]primaries{
		primariesSRGB: srgbPrimaries,
		unspecified:   srgbPrimaries,

		5:  {"BT.601 625", [3][3]int32{{29835, 15223, 952}, {24091, 46388, 6873}, {9264, 3925, 46236}}},
		6:  {"BT.601 525", [3][3]int32{{27282, 14528, 894}, {25769, 46090, 5985}, {10139, 4918, 47182}}},
		9:  {"BT.2020", [3][3]int32{{44137, 18287, -127}, {10857, 44259, 1965}, {8195, 2989, 52223}}},
		12: {"Display P3", [3][3]int32{{33759, 15807, -69}, {19135, 45367, 2745}, {10296, 4363, 51385}}},
	}
	codedCurves = map[byte]curve{
		transferSRGB: srgbCurve,
		unspecified:  srgbCurve,

		1: srgbCurve, 6: srgbCurve, 14: srgbCurve, 15: srgbCurve, // video's curve, which browsers show as sRGB's
		4: power(144179), // 2.2
		5: power(183501), // 2.8
		8: power(1 << 16),
	}
)

// matrixProfile returns an ICC profile of version 4 for a display with these primaries, and with D65 as its white.
func matrixProfile(p primaries, c curve) []byte {
	const headerSize, entrySize, srgbFormula = 128, 12, 3
	typed := func(kind string, value []byte) []byte { return slices.Concat([]byte(kind), make([]byte, 4), value) }
	colour := func(xyz [3]int32) []byte { return typed("XYZ ", bigEndian(xyz)) }
	tone := typed("para", bigEndian([]int32{srgbFormula << 16, c.gamma, c.a, c.b, c.c, c.d}))
	fromD65 := []int32{68674, 1502, -3291, 1939, 64912, -1119, -606, 988, 49262}
	tags := []struct {
		name  string
		value []byte
	}{
		{"desc", typed("mluc", iccText(p.name))},
		{"cprt", typed("mluc", iccText("No copyright"))},
		{"wtpt", colour(iccWhite)},
		{"chad", typed("sf32", bigEndian(fromD65))},
		{"rXYZ", colour(p.colours[0])}, {"gXYZ", colour(p.colours[1])}, {"bXYZ", colour(p.colours[2])},
		{"rTRC", tone}, {"gTRC", tone}, {"bTRC", tone},
	}
	table := bigEndian(uint32(len(tags)))
	start := headerSize + len(table) + entrySize*len(tags)
	var values []byte
	for _, tag := range tags {
		place := []uint32{uint32(start + len(values)), uint32(len(tag.value))}
		table = slices.Concat(table, []byte(tag.name), bigEndian(place))
		values = slices.Concat(values, tag.value, make([]byte, -len(tag.value)&3))
	}
	header := make([]byte, headerSize)
	copy(header, bigEndian(uint32(start+len(values))))
	copy(header[8:], "\x04\x20\x00\x00mntrRGB XYZ ")            // version, device, colour spaces
	copy(header[24:], bigEndian([]uint16{2025, 1, 1, 0, 0, 0})) // a fixed date
	copy(header[36:], "acsp")
	copy(header[68:], bigEndian(iccWhite))
	return slices.Concat(header, table, values)
}

// iccText returns a list of one translation, in UTF-16.
func iccText(ascii string) []byte {
	const recordSize, textOffset = 12, 28
	text := slices.Concat(bigEndian([]uint32{1, recordSize}), []byte("enUS"))
	text = append(text, bigEndian([]uint32{uint32(2 * len(ascii)), textOffset})...)
	for _, letter := range []byte(ascii) {
		text = append(text, 0, letter)
	}
	return text
}
