package metadata

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"

	"twofold/internal/media/tiffdir"
)

var doubled = Change{Orientation: Upright, From: image.Pt(40, 30), To: image.Pt(80, 60)}

func packet(properties string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="r"><rdf:Description xmlns:t="` + tiffSchema +
		`" xmlns:p="` + panoramaSchema + `" xmlns:gps="other"` + properties + `</rdf:Description></rdf:RDF></x:xmpmeta>`
}

func TestXMPIsEditedInEveryFormOfProperty(t *testing.T) {
	for _, c := range []struct {
		before, after string
		notes         int
	}{
		{` t:Orientation = '6' t:Make="a &amp; b > c">`, ` t:Orientation = '1' t:Make="a &amp; b > c">`, 0},
		{`><t:ImageWidth>40</t:ImageWidth> <!-- kept -->`, `><t:ImageWidth>80</t:ImageWidth> <!-- kept -->`, 0},
		{` t:XResolution="3000/10">`, ` t:XResolution="6000/10">`, 0},
		{` p:FullPanoWidthPixels="90">`, ` p:FullPanoWidthPixels="180">`, 0},
		{` gps:Orientation="6">`, ` gps:Orientation="6">`, 0},
		{` gps:GpsLongtitude="+2.5" t:Make="x">`, ` t:Make="x">`, 1},
		{`><gps:Location><rdf:li gps:Name="x"><t:Make/></rdf:li></gps:Location><t:Make/>`, `><t:Make/>`, 1},
		{`><gps:Thumbnails>old</gps:Thumbnails>`, `>`, 0},
	} {
		got, notes := Set{XMP: []byte(packet(c.before))}.After(doubled)
		if string(got.XMP) != packet(c.after) || len(notes) != c.notes {
			t.Errorf("%s became %s, with notes %q", c.before, got.XMP, notes)
		}
	}
}

func TestWhatCannotBeCheckedForAPlaceIsLeftOut(t *testing.T) {
	keywordThenCutCity := []byte("\x1c\x02\x19\x00\x01k\x1c\x02\x5a\x00\x09x")
	got, notes := Set{XMP: []byte(packet(`><gps:City>x`)), IPTC: keywordThenCutCity}.After(doubled)
	if got.XMP != nil || string(got.IPTC) != "\x1c\x02\x19\x00\x01k" || len(notes) != 3 {
		t.Errorf("got %q and %q, with notes %q", got.XMP, got.IPTC, notes)
	}
}

func TestTextsLoseThePlaceAndStaleCopies(t *testing.T) {
	title := Text{Key: "Title", Value: "sea"}
	got, notes := Set{Texts: []Text{{Key: "exif:GPSLatitude"}, {Key: "exif:PixelXDimension"}, title}}.After(doubled)
	if !slices.Equal(got.Texts, []Text{title}) || len(notes) != 1 {
		t.Errorf("got %v, with notes %q", got.Texts, notes)
	}
}

const makerNote = "a note that counts its offsets from the block's start"

// cameraBlock returns an EXIF block whose maker's note lies among the other fields.
func cameraBlock(first tiffdir.Directory) []byte {
	first[tiffdir.Description] = tiffdir.Text(strings.Repeat("d", 99))
	first[tiffdir.XMP] = tiffdir.Text(strings.Repeat("x", 70)) // it is not copied, which would move the note
	first[tiffdir.EXIF] = tiffdir.Field{Directory: tiffdir.Directory{
		tiffdir.MakerNote:             {Type: tiffdir.Undefined, Data: []byte(makerNote)},
		tiffdir.SubjectArea:           tiffdir.Shorts(5, 10, 4, 6),
		tiffdir.FocalPlaneXResolution: tiffdir.Fraction(1000.5),
		tiffdir.FocalPlaneYResolution: tiffdir.Fraction(1000.5),
	}}
	w := tiffdir.Writer{LittleEndian: true}
	return append(w.Header(tiffdir.HeaderSize), w.Encode(first, tiffdir.HeaderSize, 0)...)
}

func edited(t *testing.T, block []byte, c Change) (EXIF, []byte) {
	t.Helper()
	exif, err := ParseEXIF(block)
	if err != nil {
		t.Fatal(err)
	}
	after, _ := Set{EXIF: exif}.After(c)
	block, _ = after.EXIF.Block(1 << 16)
	if exif, err = ParseEXIF(block); err != nil {
		t.Fatalf("%q: %v", block, err)
	}
	return exif, block
}

func TestMakerNoteStaysWhereItWasUnlessThereIsAPlace(t *testing.T) {
	before := cameraBlock(tiffdir.Directory{})
	_, after := edited(t, before, doubled)
	if bytes.Index(after, []byte(makerNote)) != bytes.Index(before, []byte(makerNote)) || after[0] != 'I' {
		t.Errorf("it moved, or its byte order changed: %q", after)
	}
	const latitude = 2
	position := tiffdir.Directory{latitude: tiffdir.Fraction(48)}
	located := cameraBlock(tiffdir.Directory{tiffdir.GPS: {Directory: position}})
	if _, after := edited(t, located, doubled); bytes.Contains(after, []byte(makerNote)) {
		t.Error("it was kept beside a place")
	}
}

func TestFieldsThatCountPixelsFollowTheTurn(t *testing.T) {
	turned := Change{Orientation: 6, From: image.Pt(30, 40), To: image.Pt(60, 80)}
	exif, _ := edited(t, cameraBlock(tiffdir.Directory{}), turned)
	camera := exif.fields[tiffdir.EXIF].Directory
	subject, sensor := camera[tiffdir.SubjectArea].Ints(), camera[tiffdir.FocalPlaneXResolution].Float()
	if !slices.Equal(subject, []int{38, 10, 12, 8}) || sensor != 2001 {
		t.Errorf("the subject is %v, and the sensor has %g pixels to its unit", subject, sensor)
	}
}

func TestOrientationsCompose(t *testing.T) {
	o := Upright
	for _, want := range []Orientation{8, 3, 6, 1} { // quarter turns against the clock
		if o = o.ThenTransposed().ThenFlipped(false); o != want {
			t.Fatalf("got %d, want %d", o, want)
		}
	}
}

func TestResolutionAfterAChange(t *testing.T) {
	perInch := func(x, y float64) Resolution { return PixelsPer(Inch, x, y) }
	for _, c := range []struct {
		name          string
		before, after Resolution
		change        Change
	}{
		{"rounded sides", perInch(100, 100), perInch(160, 160), Change{From: image.Pt(5, 3), To: image.Pt(8, 5)}},
		{"turned", perInch(200, 100), perInch(200, 400), Change{Orientation: 6, From: doubled.From, To: doubled.To}},
		{"squared", PixelsPer(NoUnit, 27, 32), Resolution{}, Change{From: image.Pt(72, 48), To: image.Pt(192, 108)}},
		{"not stated", Resolution{}, Resolution{}, Change{From: doubled.From, To: image.Pt(80, 30)}},
	} {
		if got := c.before.after(c.change); got != c.after {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.after)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add(cameraBlock(tiffdir.Directory{}))
	f.Add([]byte(packet(` t:Orientation='6'><gps:City>x</gps:City>`)))
	f.Add(WrapIPTC([]byte("\x1c\x02\x5a\x00\x01x")))
	f.Fuzz(func(t *testing.T, data []byte) {
		exif, err := ParseEXIF(data)
		once, _ := Set{EXIF: exif, XMP: data, IPTC: UnwrapIPTC(data)}.After(doubled)
		if err == nil && !exif.Empty() {
			edited(t, data, doubled)
		}
		if _, notes := once.After(doubled); len(notes) > 0 {
			t.Errorf("%q was not clean after one pass: %q", data, notes)
		}
	})
}
