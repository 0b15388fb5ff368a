package imagefile

import (
	"bytes"
	"errors"
	"slices"
)

// heifFile is the container of HEIC and AVIF (ISO/IEC 23008-12). Its box "meta" lists items: pictures, their tiles and
// alpha, and blocks of metadata. An item has properties, and refers to other items.
type heifFile struct {
	brands     []byte // the data of the box "ftyp"
	handler    []byte // and of "hdlr"
	primary    int
	items      map[int]*heifItem
	references []heifReference
	animated   bool
}

type heifItem struct {
	kind       string
	entry      []byte // the data of its box "infe"
	extents    [][]byte
	properties []heifProperty
}

type heifProperty struct {
	box
	essential bool // a reader must obey it
}

type heifReference struct {
	kind string
	from int
	to   []int
}

var errBadItems = errors.New("its list of items is broken")

func parseHEIFFile(data []byte) (*heifFile, error) {
	top := splitBoxes(data)
	c, _, _ := versioned(findBox(top, "meta"))
	if c.short {
		return nil, errCutOff
	}
	meta := splitBoxes(c.data)
	f := &heifFile{
		brands:   findBox(top, "ftyp"),
		handler:  findBox(meta, "hdlr"),
		items:    map[int]*heifItem{},
		animated: findBox(top, "moov") != nil,
	}
	c, version, _ := versioned(findBox(meta, "pitm"))
	f.primary = c.number(idSize(version > 0))
	f.readEntries(findBox(meta, "iinf"))
	f.readReferences(findBox(meta, "iref"))
	f.readProperties(splitBoxes(findBox(meta, "iprp")))
	if err := f.readLocations(findBox(meta, "iloc"), data, findBox(meta, "idat")); err != nil {
		return nil, err
	}
	if f.items[f.primary] == nil {
		return nil, errBadItems
	}
	return f, nil
}

// idSize returns the bytes of an item's number. Later versions of each box have longer ones.
func idSize(long bool) int {
	if long {
		return 4
	}
	return 2
}

// readEntries reads a count and then, for each item, a box of
//
//	version and flags | id | protection: 2 | kind: 4 | name | 0 | for the kind "mime", its type | 0
func (f *heifFile) readEntries(data []byte) {
	c, version, _ := versioned(data)
	c.bytes(idSize(version > 0))
	for _, entry := range splitBoxes(c.data) {
		c, version, _ := versioned(entry.data)
		id := c.number(idSize(version > 2))
		c.bytes(2)
		f.items[id] = &heifItem{kind: string(c.bytes(4)), entry: entry.data}
	}
}

// readReferences reads boxes that are named for the kind of reference:
//
//	id | count: 2 | the ids that it refers to
func (f *heifFile) readReferences(data []byte) {
	c, version, _ := versioned(data)
	size := idSize(version > 0)
	for _, b := range splitBoxes(c.data) {
		c := cursor{data: b.data}
		reference := heifReference{kind: b.name, from: c.number(size)}
		for count := c.number(2); count > 0 && len(c.data) >= size; count-- {
			reference.to = append(reference.to, c.number(size))
		}
		f.references = append(f.references, reference)
	}
}

// readProperties reads the list "ipco" and the boxes "ipma", which hold a count and then, for each item:
//
//	id | count: 1 | each: essential: 1 bit, place in the list from 1: 7 or 15 bits
func (f *heifFile) readProperties(boxes []box) {
	list := splitBoxes(findBox(boxes, "ipco"))
	for _, b := range boxes {
		c, version, flags := versioned(b.data)
		size := 1 + flags&1
		essential := 1 << (8*size - 1)
		for count := c.number(4); b.name == "ipma" && count > 0 && !c.short; count-- {
			item := f.items[c.number(idSize(version > 0))]
			for range c.number(1) {
				value := c.number(size)
				if place := value &^ essential; item != nil && place >= 1 && place <= len(list) {
					item.properties = append(item.properties, heifProperty{list[place-1], value&essential != 0})
				}
			}
		}
	}
}

// readLocations reads the sizes of four fields, 4 bits each, a count and then, for each item:
//
//	id | from version 1, where it lies: 2 | file: 2 | base | count: 2 | each: index, offset from the base, length
func (f *heifFile) readLocations(data, file, inline []byte) error {
	const inInlineBox = 1
	c, version, _ := versioned(data)
	sizes := c.number(2)
	offsetSize := sizes >> 12
	lengthSize := sizes >> 8 & 15
	baseSize := sizes >> 4 & 15
	indexSize := sizes & 15 * min(version, 1)
	room := len(file) // for extents, which may take no bytes to state
	for count := c.number(idSize(version > 1)); count > 0 && !c.short; count-- {
		item, from := f.items[c.number(idSize(version > 1))], file
		if version > 0 && c.number(2)&15 == inInlineBox {
			from = inline
		}
		c.bytes(2)
		base := c.number(baseSize)
		for range c.number(2) {
			c.bytes(indexSize)
			offset, length := base+c.number(offsetSize), c.number(lengthSize)
			if length == 0 {
				length = len(from) - offset
			}
			extent, ok := part(from, offset, length)
			if room--; !ok || room < 0 {
				return errCutOff
			}
			if item != nil {
				item.extents = append(item.extents, extent)
			}
		}
	}
	if c.short {
		return errCutOff
	}
	return nil
}

// referredTo returns the items that the primary one refers to in a way.
func (f *heifFile) referredTo(kind string) (items []*heifItem) {
	for _, r := range f.references {
		for _, id := range r.to {
			if r.kind == kind && r.from == f.primary && f.items[id] != nil {
				items = append(items, f.items[id])
			}
		}
	}
	return items
}

// referring returns the items that refer to the primary one in a way.
func (f *heifFile) referring(kind string) (items []*heifItem) {
	for _, r := range f.references {
		if r.kind == kind && slices.Contains(r.to, f.primary) && f.items[r.from] != nil {
			items = append(items, f.items[r.from])
		}
	}
	return items
}

const heifXMPType = "application/rdf+xml"

func (item *heifItem) isXMP() bool {
	return item.kind == "mime" && bytes.Contains(item.entry, []byte(heifXMPType))
}

// block returns the data of an item of metadata, or nil if it is too large.
func (item *heifItem) block() []byte {
	room := maxMetadata
	if data, ok := readMetadata(piecesReader(item.extents), &room); ok {
		return data
	}
	return nil
}
