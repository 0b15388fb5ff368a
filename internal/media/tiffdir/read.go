// Package tiffdir reads and writes the directories of tagged fields that make up a TIFF file or an EXIF block.
//
// The sizes in bytes are these, with BigTIFF's in brackets:
//
//	header     "II" or "MM" for the byte order: 2 | 42 [43]: 2 | [unused: 4] | offset of the first directory: 4 [8]
//	directory  number of entries: 2 [8] | the entries | offset of the next directory, or 0: 4 [8]
//	entry      tag: 2 | type: 2 | number of values: 4 [8] | the values if they fit, else their offset: 4 [8]
package tiffdir

import (
	"errors"
	"io"
)

// Directory holds fields by their tags.
type Directory map[Tag]Field

// Has reports whether there is a field with this tag.
func (d Directory) Has(tag Tag) bool {
	_, found := d[tag]
	return found
}

// Int returns a field's first value, or usual if it has none.
func (d Directory) Int(tag Tag, usual int) int {
	if d[tag].Len() == 0 {
		return usual
	}
	return d[tag].Int(0)
}

// File is the content of a TIFF file or an EXIF block.
type File struct {
	LittleEndian bool
	First        int // the offset of the first directory

	data       []byte
	countSize  int // of a directory's number of entries
	offsetSize int
	// entriesLeft is how many more entries the data has room for. It ends loops among the directories.
	entriesLeft int
}

// Open reads the header.
func Open(data []byte) (*File, error) {
	if len(data) < 8 {
		return nil, io.ErrUnexpectedEOF
	}
	f := &File{LittleEndian: data[0] == 'I', data: data, countSize: 2, offsetSize: 4, entriesLeft: len(data)}
	switch string(data[:4]) {
	case "II*\x00", "MM\x00*":
	case "II+\x00", "MM\x00+":
		f.countSize, f.offsetSize = 8, 8
	default:
		return nil, errors.New("it does not start as TIFF does")
	}
	f.First, _ = f.number(f.offsetSize, f.offsetSize)
	return f, nil
}

// number returns the number of the given size at an offset, if the file holds it.
func (f *File) number(offset, size int) (int, bool) {
	if offset < 0 || offset > len(f.data)-size {
		return 0, false
	}
	return int(min(number(f.data[offset:][:size], f.LittleEndian), 1<<56)), true // it can still be multiplied by a size
}

// Directory reads the one at offset, and returns the offset of the next. Fields share the file's memory. One whose
// values are missing is there, but empty.
func (f *File) Directory(offset int) (d Directory, next int, err error) {
	entrySize := 4 + 2*f.offsetSize
	count, ok := f.number(offset, f.countSize)
	start := offset + f.countSize
	if !ok || count > (len(f.data)-start)/entrySize {
		return nil, 0, io.ErrUnexpectedEOF
	}
	f.entriesLeft -= count + 1
	if f.entriesLeft < 0 || offset == 0 {
		return nil, 0, errors.New("its directories overlap")
	}
	d = Directory{}
	for i := range count {
		tag, _ := f.number(start+i*entrySize, 2)
		if !d.Has(Tag(tag)) { // of two, libtiff takes the first
			d[Tag(tag)] = f.field(start + i*entrySize)
		}
	}
	next, _ = f.number(start+count*entrySize, f.offsetSize)
	return d, next, nil
}

func (f *File) field(entry int) Field {
	kind, _ := f.number(entry+2, 2)
	count, _ := f.number(entry+4, f.offsetSize)
	field := Field{Type: Type(kind), littleEndian: f.LittleEndian}
	start, length := entry+4+f.offsetSize, count*sizes[field.Type]
	if length > f.offsetSize {
		start, _ = f.number(start, f.offsetSize)
		field.offset = uint64(start)
	}
	if length == 0 || start+length > len(f.data) {
		return Field{}
	}
	field.Data = f.data[start:][:length:length]
	return field
}
