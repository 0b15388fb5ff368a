package video

import (
	"encoding/binary"
	"io"
	"regexp"
)

// breakFinders covers the containers in which ffmpeg may skip damage, or stop at it, without a word. Each returns the
// offset at which one packet does not lead to the next, or 0.
var breakFinders = map[string]func(*io.SectionReader) int64{
	"avi": findBreakInAVI,
	"flv": findBreakInFLV,
}

// findBreakInFLV walks the tags.
func findBreakInFLV(file *io.SectionReader) int64 {
	for at := int64(flvHeader); at < file.Size(); {
		end := at + flvTagLength(file, at) + flvTagTrailer
		if end > file.Size() {
			return at
		}
		at = end
	}
	return 0
}

var aviChunkName = regexp.MustCompile(`^[\w ]{4}`)

// findBreakInAVI walks the chunks of the lists named "movi", which hold the packets. Chunks and lists are
//
//	| name   | length of the rest, 4 bytes | data | a spare byte, if the length is odd |
//	| "LIST" | length of the rest, 4 bytes | name | chunks and lists                   |
//
// and the outermost lists say "RIFF" instead.
func findBreakInAVI(file *io.SectionReader) int64 {
	const chunkHeader, listHeader = 8, 12
	var at, packetsEnd int64
	for {
		header := bytesAt(file, at, listHeader)
		switch isNamed := aviChunkName.Match(header); {
		case len(header) < listHeader || !isNamed && at >= packetsEnd:
			return 0
		case !isNamed:
			return at
		}
		name := string(header[:4])
		end := at + chunkHeader + int64(binary.LittleEndian.Uint32(header[4:]))
		switch {
		case name == "RIFF":
			at += listHeader
		case name == "LIST" && string(header[chunkHeader:]) == "movi":
			at, packetsEnd = at+listHeader, end
		case name == "LIST" && at < packetsEnd:
			at += listHeader
		case at < packetsEnd && end > packetsEnd:
			return at
		default:
			at = end + end%2
		}
	}
}
