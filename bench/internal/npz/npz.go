// Package npz reads the arrays of a NumPy archive, as numpy.savez and numpy.savez_compressed write it.
package npz

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// maxBytes bounds one array, so that a damaged header cannot ask for all memory.
const maxBytes = 4 << 30

// ErrUnsupported marks an array that NumPy reads and this package does not.
var ErrUnsupported = errors.New("only uint8 and little-endian floats in C order are read")

// Array is numbers in row-major order.
type Array struct {
	Shape []int
	Type  string // NumPy's name without the byte order: u1, f2, f4 or f8
	Data  []byte // little-endian
}

// Archive is an open file of arrays.
type Archive struct{ *zip.ReadCloser }

// Open opens an archive, which the caller must close.
func Open(path string) (Archive, error) {
	reader, err := zip.OpenReader(path)
	return Archive{reader}, err
}

// Names lists the arrays.
func (a Archive) Names() []string {
	var names []string
	for _, f := range a.File {
		if name, isArray := strings.CutSuffix(f.Name, ".npy"); isArray {
			names = append(names, name)
		}
	}
	return names
}

// Read returns the array of some name.
func (a Archive) Read(name string) (Array, error) {
	file, err := a.Open(name + ".npy")
	if err != nil {
		return Array{}, fmt.Errorf("it has no array %s", name)
	}
	defer file.Close()
	array, err := parse(file)
	if err != nil {
		return Array{}, fmt.Errorf("array %s: %w", name, err)
	}
	return array, nil
}

// header matches what NumPy writes, which is a Python dictionary with its keys in order.
var header = regexp.MustCompile(`^\{'descr': '[<|](u1|f2|f4|f8)', 'fortran_order': False, 'shape': \(([\d, ]*)\),`)

// parse reads version 1 of the format, which NumPy uses for every array of plain numbers.
//
//	93 N U M P Y   01 00   length of the header (16 bits, little-endian)   header   numbers
func parse(r io.Reader) (Array, error) {
	const magic = "\x93NUMPY\x01\x00"
	start := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(r, start); err != nil || !strings.HasPrefix(string(start), magic) {
		return Array{}, errors.New("not in version 1 of NumPy's format")
	}
	text := make([]byte, binary.LittleEndian.Uint16(start[len(magic):]))
	if _, err := io.ReadFull(r, text); err != nil {
		return Array{}, err
	}
	match := header.FindStringSubmatch(string(text))
	if match == nil {
		return Array{}, ErrUnsupported
	}

	array := Array{Type: match[1]}
	bytes := int64(array.itemBytes())
	for field := range strings.FieldsSeq(strings.ReplaceAll(match[2], ",", " ")) {
		side, err := strconv.ParseInt(field, 10, 31)
		bytes *= side
		if err != nil || bytes > maxBytes {
			return Array{}, fmt.Errorf("a shape of (%s) is too large", match[2])
		}
		array.Shape = append(array.Shape, int(side))
	}
	// Reading to the end makes package zip compare the checksum.
	var err error
	if array.Data, err = io.ReadAll(io.LimitReader(r, bytes+1)); err != nil {
		return Array{}, err
	}
	if int64(len(array.Data)) != bytes {
		return Array{}, fmt.Errorf("its length does not fit a shape of (%s)", match[2])
	}
	return array, nil
}

func (a Array) itemBytes() int { return int(a.Type[1] - '0') }

// At returns the i-th part along the first axis.
func (a Array) At(i int) Array {
	size := len(a.Data) / a.Shape[0]
	return Array{Shape: a.Shape[1:], Type: a.Type, Data: a.Data[i*size:][:size]}
}

// Floats returns all the numbers.
func (a Array) Floats() []float32 {
	values := make([]float32, len(a.Data)/a.itemBytes())
	for i := range values {
		item := a.Data[i*a.itemBytes():]
		switch a.Type {
		case "u1":
			values[i] = float32(item[0])
		case "f2":
			values[i] = fromHalf(binary.LittleEndian.Uint16(item))
		case "f4":
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(item))
		case "f8":
			values[i] = float32(math.Float64frombits(binary.LittleEndian.Uint64(item)))
		}
	}
	return values
}

// fromHalf moves the bits of a half into those of a float32, and then corrects the exponent's bias.
//
//	half      s       e e e e e f f f f f f f f f f
//	float32   s e e e e e e e e f f f f f f f f f f and 13 zeros
func fromHalf(half uint16) float32 {
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 { // infinite, or not a number
		return math.Float32frombits(bits | 0x7f800000)
	}
	return math.Float32frombits(bits) * (1 << (127 - 15))
}
