package metadata

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// dataset names an IPTC field by its record and its number.
type dataset [2]byte

var (
	// The location's code and name; city, sublocation, state; the country's code and name.
	placeDatasets = []dataset{{2, 26}, {2, 27}, {2, 90}, {2, 92}, {2, 95}, {2, 100}, {2, 101}}
	// The format, version and data of a preview.
	previewDatasets = []dataset{{2, 200}, {2, 201}, {2, 202}}
)

const (
	datasetMarker = 0x1c
	datasetHeader = 5 // bytes
)

func (e *editor) iptc(data []byte) (kept []byte) {
	for len(bytes.Trim(data, "\x00")) > 0 {
		length := datasetLength(data)
		if length == 0 {
			e.note("some of its IPTC data is damaged, and is left out")
			break
		}
		name := dataset(data[1:])
		isPlace := slices.Contains(placeDatasets, name) && length > datasetHeader
		if (!isPlace || !e.dropsPlace()) && !slices.Contains(previewDatasets, name) {
			kept = append(kept, data[:length]...)
		}
		data = data[length:]
	}
	return kept
}

// datasetLength returns the size of the dataset that data starts with, or 0 if it is not whole.
//
//	0x1c | record | number | length: 2 | value
//
// If the top bit of the length is set, the rest of it counts the bytes of a longer length that follows.
func datasetLength(data []byte) int {
	const longer = 0x8000
	if len(data) < datasetHeader || data[0] != datasetMarker {
		return 0
	}
	start, length := datasetHeader, int(binary.BigEndian.Uint16(data[3:]))
	if length == longer|4 && len(data) >= datasetHeader+4 {
		start, length = datasetHeader+4, int(binary.BigEndian.Uint32(data[datasetHeader:]))
	} else if length >= longer {
		return 0
	}
	if start+length > len(data) {
		return 0
	}
	return start + length
}

// Photoshop wraps IPTC data in a list of resources, and so does everyone else in a JPEG:
//
//	"8BIM" | id: 2 | length of the name: 1 | name, padded to even | length: 4 | data, padded to even
const (
	resourceMark = "8BIM"
	iptcResource = 0x0404
)

// UnwrapIPTC returns a copy of the IPTC data in a list of resources. Data that is not wrapped is returned whole.
func UnwrapIPTC(resources []byte) []byte {
	if len(resources) > 0 && resources[0] == datasetMarker {
		return slices.Clone(resources)
	}
	for len(resources) >= 12 && string(resources[:4]) == resourceMark {
		lengthAt := 6 + (int(resources[6])+2)&^1
		if len(resources) < lengthAt+4 {
			break
		}
		rest := resources[lengthAt+4:]
		length := min(int(binary.BigEndian.Uint32(resources[lengthAt:])), len(rest))
		if binary.BigEndian.Uint16(resources[4:]) == iptcResource {
			return slices.Clone(rest[:length])
		}
		resources = rest[min(length+length%2, len(rest)):]
	}
	return nil
}

// WrapIPTC returns a list of resources that holds IPTC data alone.
func WrapIPTC(iptc []byte) []byte {
	header := binary.BigEndian.AppendUint16([]byte(resourceMark), iptcResource)
	header = binary.BigEndian.AppendUint32(append(header, 0, 0), uint32(len(iptc)))
	return slices.Concat(header, iptc, make([]byte, len(iptc)%2))
}
