package metadata

import (
	"bytes"
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The namespaces of the XMP properties that are changed.
const (
	tiffSchema     = "http://ns.adobe.com/tiff/1.0/"
	exifSchema     = "http://ns.adobe.com/exif/1.0/"
	noteSchema     = "http://ns.adobe.com/xmp/note/"
	panoramaSchema = "http://ns.google.com/photos/1.0/panorama/"
	regionSchema   = "http://www.metadataworkinggroup.com/schemas/regions/"
	gainMapSchema  = "http://ns.adobe.com/hdr-gain-map/1.0/"
)

// attachment matches the properties, as namespace and name, that describe what phones append to a picture or embed in
// its XMP: a depth map, the unblurred original, a clip. None of that is upscaled.
var attachment = regexp.MustCompile(`^http://ns\.google\.com/photos/(1\.0/(container|depthmap|image|audio)/|dd/|` +
	`1\.0/camera/(MotionPhoto|MicroVideo))`)

// AttachmentNote says that such things are lost.
const AttachmentNote = "what is attached to it, such as an HDR gain map, a second view or a clip, is left out"

func (e *editor) xmp(packet []byte) []byte {
	packet = bytes.TrimRight(packet, "\x00")
	if len(packet) == 0 {
		return nil
	}
	edited, err := editXML(packet, e.dropsProperty, e.correctProperty)
	if err != nil {
		e.note("its XMP data is damaged, and is left out")
		return nil
	}
	return edited
}

func (e *editor) dropsProperty(name xml.Name) bool {
	switch {
	case name.Local == "GPSVersionID": // cameras write it without any position
		return e.Rule == KeepSafe
	case placeName.MatchString(name.Local):
		return e.dropsPlace()
	case name.Space == gainMapSchema || attachment.MatchString(name.Space+name.Local):
		e.note(AttachmentNote)
		return true
	case name == xml.Name{Space: regionSchema, Local: "Regions"} && e.Orientation.Turns():
		e.note("its marked regions, such as faces, are left out, since it was turned upright")
		return true
	case name.Space == exifSchema:
		return name.Local == "SubjectArea" || name.Local == "SubjectLocation" // the EXIF block has them, corrected
	}
	return name.Local == "Thumbnails" || name == xml.Name{Space: noteSchema, Local: "HasExtendedXMP"}
}

// correctProperty returns the value that a property has after the change.
func (e *editor) correctProperty(name xml.Name, value string) string {
	if name.Space == panoramaSchema {
		return e.correctPanorama(name.Local, value)
	}
	if name.Space != tiffSchema && name.Space != exifSchema {
		return value
	}
	x, y := e.factors()
	switch name.Local {
	case "Orientation":
		if e.Orientation != 0 { // one that only XMP states has not been applied
			return strconv.Itoa(int(Upright))
		}
	case "ImageWidth", "PixelXDimension":
		return strconv.Itoa(e.To.X)
	case "ImageLength", "ImageHeight", "PixelYDimension":
		return strconv.Itoa(e.To.Y)
	case "XResolution", "FocalPlaneXResolution":
		return scaleFraction(value, x)
	case "YResolution", "FocalPlaneYResolution":
		return scaleFraction(value, y)
	}
	return value
}

// correctPanorama scales the sizes by which viewers place a picture on its sphere.
func (e *editor) correctPanorama(name, value string) string {
	pixels, err := strconv.Atoi(strings.TrimSpace(value))
	switch {
	case err != nil || !strings.HasSuffix(name, "Pixels"):
		return value
	case strings.Contains(name, "Width") || strings.Contains(name, "Left"):
		return strconv.Itoa(pixels * e.To.X / e.From.X)
	}
	return strconv.Itoa(pixels * e.To.Y / e.From.Y)
}

// scaleFraction multiplies a number such as 300/1.
func scaleFraction(value string, factor float64) string {
	top, bottom, isFraction := strings.Cut(strings.TrimSpace(value), "/")
	numerator, err := strconv.ParseFloat(top, 64)
	if err != nil {
		return value
	}
	if !isFraction {
		bottom = "1"
	}
	numerator *= factor
	if numerator != math.Round(numerator) {
		numerator, bottom = numerator*1000, bottom+"000"
	}
	return strconv.FormatFloat(numerator, 'f', 0, 64) + "/" + bottom
}

// JoinXMP returns a packet with the descriptions of a second one, in which a JPEG keeps what does not fit a segment.
func JoinXMP(packet, extension []byte) []byte {
	const opening, closing = "<rdf:RDF", "</rdf:RDF>"
	_, descriptions, _ := bytes.Cut(extension, []byte(opening))
	_, descriptions, _ = bytes.Cut(descriptions, []byte(">"))
	descriptions, _, whole := bytes.Cut(descriptions, []byte(closing))
	end := bytes.LastIndex(packet, []byte(closing))
	if !whole || end < 0 {
		return packet
	}
	return slices.Concat(packet[:end], descriptions, packet[end:])
}

// ReferToExtension returns a packet that only names the extension in which a JPEG keeps all its XMP.
func ReferToExtension(id string) []byte {
	return []byte(`<?xpacket begin="` + "\ufeff" + `" id="W5M0MpCehiHzreSzNTczkc9d"?>` +
		`<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">` +
		`<rdf:Description rdf:about="" xmlns:xmpNote="` + noteSchema + `" xmpNote:HasExtendedXMP="` + id + `"/>` +
		`</rdf:RDF></x:xmpmeta><?xpacket end="w"?>`)
}
