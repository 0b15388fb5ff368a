package tiffdir

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// Type is the type of a field's values.
type Type uint16

// The types that are told apart here.
const (
	Byte      Type = 1
	ASCII     Type = 2
	Short     Type = 3
	Long      Type = 4
	Rational  Type = 5
	Undefined Type = 7
	SRational Type = 10
	Float     Type = 11
	Double    Type = 12
	Long8     Type = 16
)

// sizes gives the bytes of one value of each type. 129 is EXIF 3's UTF-8.
var sizes = map[Type]int{
	1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8, 129: 1,
}

// wordSize returns how many bytes at a time follow the byte order.
func (t Type) wordSize() int {
	if t == Rational || t == SRational {
		return 4
	}
	return sizes[t]
}

// Field is a list of values of one type, or another directory. The zero Field is an empty list.
type Field struct {
	Type Type
	Data []byte // the values, as stored
	// Directory, unless nil, takes the place of the values when the field is written.
	Directory Directory
	// Pinned, unless 0, is where Data must be written, because it holds offsets into itself.
	Pinned int

	littleEndian bool
	offset       uint64 // where Data was read, unless it lay in the entry itself
}

// Shorts returns a field of 16-bit numbers.
func Shorts(values ...int) Field {
	f := Field{Type: Short}
	for _, v := range values {
		f.Data = binary.BigEndian.AppendUint16(f.Data, uint16(min(v, math.MaxUint16)))
	}
	return f
}

// Longs returns a field of 32-bit numbers.
func Longs(values ...int) Field {
	f := Field{Type: Long}
	for _, v := range values {
		f.Data = binary.BigEndian.AppendUint32(f.Data, uint32(v))
	}
	return f
}

// Fraction returns a field that holds a positive number, to four decimals where they fit.
func Fraction(value float64) Field {
	denominator := 1.0
	for denominator < 10000 && value*denominator != math.Round(value*denominator) && value*denominator < 1e8 {
		denominator *= 10
	}
	f := Longs(int(min(math.Round(value*denominator), math.MaxUint32)), int(denominator))
	f.Type = Rational
	return f
}

// Text returns a field of ASCII.
func Text(text string) Field { return Field{Type: ASCII, Data: append([]byte(text), 0)} }

// Len returns the number of values.
func (f Field) Len() int { return len(f.Data) / max(sizes[f.Type], 1) }

// Offset returns where the values lay in the file, or 0 if they were in the directory itself.
func (f Field) Offset() int { return int(f.offset) }

// Int returns the i-th value of a field of whole numbers, or 0 if there is none. It is never negative.
func (f Field) Int(i int) int {
	if i >= f.Len() {
		return 0
	}
	return int(min(f.word(i), math.MaxInt64/2)) // two of them can be added
}

// Ints returns all values of a field of whole numbers.
func (f Field) Ints() []int {
	values := make([]int, f.Len())
	for i := range values {
		values[i] = f.Int(i)
	}
	return values
}

// Float returns the first value, or 0 if there is none or it is not finite.
func (f Field) Float() (value float64) {
	switch {
	case f.Len() == 0:
	case f.Type == Rational || f.Type == SRational:
		value = float64(f.word(0)) / float64(f.word(1))
	case f.Type == Float:
		value = float64(math.Float32frombits(uint32(f.word(0))))
	case f.Type == Double:
		value = math.Float64frombits(f.word(0))
	default:
		value = float64(f.word(0))
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return value
}

// String returns a field of ASCII, up to its first zero.
func (f Field) String() string {
	text, _, _ := bytes.Cut(f.Data, []byte{0})
	return string(text)
}

func (f Field) word(i int) uint64 {
	size := f.Type.wordSize()
	return number(f.Data[i*size:][:size], f.littleEndian)
}

// number reads an unsigned number of up to 8 bytes.
func number(data []byte, littleEndian bool) (value uint64) {
	for i, b := range data {
		if littleEndian {
			value |= uint64(b) << (8 * i)
		} else {
			value = value<<8 | uint64(b)
		}
	}
	return value
}

// inOrder returns the values in a byte order.
func (f Field) inOrder(littleEndian bool) []byte {
	if f.littleEndian == littleEndian || f.Type.wordSize() == 1 {
		return f.Data
	}
	data := slices.Clone(f.Data)
	for word := range slices.Chunk(data, f.Type.wordSize()) {
		slices.Reverse(word)
	}
	return data
}
