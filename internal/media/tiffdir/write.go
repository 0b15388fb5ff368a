package tiffdir

import (
	"maps"
	"slices"
)

// The sizes of what is written, which is never BigTIFF.
const (
	HeaderSize = 8
	entrySize  = 12
)

// Writer encodes in one byte order, whatever order the fields were read in.
type Writer struct{ LittleEndian bool }

// Header returns the start of a file whose first directory lies at offset.
func (w Writer) Header(offset int) []byte {
	order := "MM"
	if w.LittleEndian {
		order = "II"
	}
	return slices.Concat([]byte(order), w.short(42), w.long(offset))
}

// Encode returns a directory that is to be stored at an even offset, followed by its values and the directories that
// it leads to. next is the offset of the following one, or 0.
func (w Writer) Encode(d Directory, offset, next int) []byte {
	l := layout{Writer: w, start: offset}
	l.findPinned(d)
	l.addDirectory(d, next)
	if l.pinned.Data != nil {
		l.put(l.pinned.Pinned, l.pinned.Data)
	}
	return l.data
}

func (w Writer) short(value int) []byte { return Shorts(value).inOrder(w.LittleEndian) }
func (w Writer) long(value int) []byte  { return Longs(value).inOrder(w.LittleEndian) }

// layout places things one after another, around at most one pinned field.
type layout struct {
	Writer
	start  int // the offset of data in the file
	data   []byte
	used   int // how much of data is given out
	pinned Field
}

func (l *layout) findPinned(d Directory) {
	for _, f := range d {
		if f.Pinned > 0 {
			l.pinned = f
		}
		l.findPinned(f.Directory)
	}
}

// reserve returns the offset of size free bytes. TIFF wants it to be even.
func (l *layout) reserve(size int) int {
	offset := l.start + l.used
	pinnedEnd := l.pinned.Pinned + len(l.pinned.Data)
	if offset+size > l.pinned.Pinned && offset < pinnedEnd {
		offset = pinnedEnd + pinnedEnd%2
	}
	l.used = offset - l.start + size + size%2
	return offset
}

func (l *layout) put(offset int, data []byte) {
	end := offset - l.start + len(data)
	l.data = append(l.data, make([]byte, max(end+end%2-len(l.data), 0))...)
	copy(l.data[offset-l.start:], data)
}

// addDirectory returns the offset that it gave the directory.
func (l *layout) addDirectory(d Directory, next int) int {
	tags := slices.Sorted(maps.Keys(d))
	offset := l.reserve(TableSize(d))
	table := l.short(len(tags))
	for _, tag := range tags {
		f := d[tag]
		if f.Directory != nil {
			f = Longs(l.addDirectory(f.Directory, 0))
		}
		entry := slices.Concat(l.short(int(tag)), l.short(int(f.Type)), l.long(f.Len()), l.addValues(f))
		table = append(table, entry...)
	}
	l.put(offset, append(table, l.long(next)...))
	return offset
}

// addValues returns the last four bytes of a field's entry.
func (l *layout) addValues(f Field) []byte {
	values := f.inOrder(l.LittleEndian)
	switch {
	case f.Pinned > 0:
		return l.long(f.Pinned)
	case len(values) <= 4:
		return slices.Concat(values, make([]byte, 4-len(values)))
	}
	offset := l.reserve(len(values))
	l.put(offset, values)
	return l.long(offset)
}

// TableSize returns the bytes of a directory without its values. A pinned field must lie after the first one's.
func TableSize(d Directory) int { return 2 + entrySize*len(d) + 4 }
