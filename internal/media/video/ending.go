package video

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"

	"twofold/internal/media/video/ffmpeg"
)

// cutFinders covers the containers in which ffmpeg may take a cut for the end. Each returns what shows the cut, or "".
var cutFinders = map[string]func(*io.SectionReader) string{
	"avi":                     findCutInAVI,
	"asf":                     findCutInASF,
	"flv":                     findCutInFLV,
	"mov,mp4,m4a,3gp,3g2,mj2": findCutInMP4,
	"mpegts":                  findCutInTS,
	"ogg":                     findCutInOgg,
}

// joinedOn is the cause of a cut in a container that cannot be joined to another by its bytes, as MPEG streams can.
const joinedOn = "another recording is joined on there, which ffmpeg does not read"

// inspect applies one of the cutFinders or breakFinders, which may be nil, to a video.
func inspect[T any](f *ffmpeg.File, find func(*io.SectionReader) T) (finding T, err error) {
	if find == nil {
		return finding, nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return finding, err
	}
	defer file.Close()
	return find(io.NewSectionReader(file, 0, f.Format.Size)), nil
}

// bytesAt returns n bytes, or as many as there are.
func bytesAt(file *io.SectionReader, offset int64, n int) []byte {
	data := make([]byte, n)
	n, _ = file.ReadAt(data, offset) // ffmpeg has just read the file
	return data[:n]
}

func shorterThan(file *io.SectionReader, stated int64) string {
	if file.Size() >= stated {
		return ""
	}
	return fmt.Sprintf("it has %d bytes of %d", file.Size(), stated)
}

// findCutInAVI walks the outer chunks: "RIFF", the length of the rest, and the rest padded to an even length.
func findCutInAVI(file *io.SectionReader) string {
	const unstated = math.MaxUint32 // as when it was written to a pipe
	var end int64
	for {
		chunk := bytesAt(file, end+end%2, 8)
		if len(chunk) < 8 || string(chunk[:4]) != "RIFF" || binary.LittleEndian.Uint32(chunk[4:]) == unstated {
			return shorterThan(file, end)
		}
		end += end%2 + 8 + int64(binary.LittleEndian.Uint32(chunk[4:]))
	}
}

// findCutInMP4 walks the outer boxes: the whole length and a name, and after a length of 1 a longer one.
func findCutInMP4(file *io.SectionReader) string {
	boxes := map[string]int{}
	for end := int64(0); ; {
		if boxes["ftyp"] > 1 && boxes["moov"] > 1 && boxes["moof"] == 0 { // fragments may repeat their header
			return joinedOn
		}
		box := bytesAt(file, end, 16)
		if len(box) < 16 {
			return ""
		}
		length := int64(binary.BigEndian.Uint32(box))
		if length == 1 {
			length = int64(binary.BigEndian.Uint64(box[8:]) & (math.MaxInt64 / 2))
		}
		if length < 8 { // it runs to the end, or this is no box
			return ""
		}
		end += length
		name := string(box[4:8])
		if end > file.Size() && (name == "mdat" || name == "moof") {
			return shorterThan(file, end)
		}
		boxes[name]++
	}
}

// findCutInASF reads the file's properties: their ID, their length, the file's ID, its length, and later its flags.
func findCutInASF(file *io.SectionReader) string {
	const propertiesID = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11"
	const idLength, lengthAt, flagsAt, isLive = 16, 40, 88, 1
	head := bytesAt(file, 0, 64<<10)
	at := bytes.Index(head, []byte(propertiesID))
	if at < 0 || at+flagsAt >= len(head) || head[at+flagsAt]&isLive != 0 {
		return ""
	}
	stated := int64(binary.LittleEndian.Uint64(head[at+lengthAt:]))
	if stated > 0 && bytes.Equal(bytesAt(file, stated, idLength), head[:idLength]) {
		return joinedOn
	}
	return shorterThan(file, stated)
}

// An FLV file is a header of 13 bytes, and then tags:
//
//	| type | length of the data, 3 bytes | time and stream, 7 bytes | data | length of all that, 4 bytes |
const flvHeader, flvTagHeader, flvTagTrailer = 13, 11, 4

// flvTagLength returns the length of the tag at an offset, without its trailer.
func flvTagLength(file *io.SectionReader, offset int64) int64 {
	tag := append(bytesAt(file, offset, 4), 0, 0, 0, 0)
	return flvTagHeader + int64(binary.BigEndian.Uint32(tag)&0xffffff)
}

// findCutInFLV checks the size that the metadata states, and then the last tag.
func findCutInFLV(file *io.SectionReader) string {
	const sizeField, longest = "\x00\x08filesize\x00", 1e15
	if _, value, found := bytes.Cut(bytesAt(file, 0, 4096), []byte(sizeField)); found && len(value) >= 8 {
		// Some writers count a little too much. A cut that small still shows in the last tag.
		stated := math.Float64frombits(binary.BigEndian.Uint64(value))
		if stated > 1.001*float64(file.Size()) && stated < longest {
			return shorterThan(file, int64(stated))
		}
	}
	if cut := shorterThan(file, flvHeader); cut != "" {
		return cut
	}
	trailerAt := file.Size() - flvTagTrailer
	length := int64(binary.BigEndian.Uint32(append(bytesAt(file, trailerAt, 4), 0, 0, 0, 0)))
	if flvTagLength(file, trailerAt-length) == length || findBreakInFLV(file) == 0 { // some writers get trailers wrong
		return ""
	}
	return "its last tag is not whole"
}

// findCutInTS looks for the byte that starts each of the last packets. Those are 188 bytes long, with 4 more before
// them or 16 more after them in some files. The length alone would not do, as a capture may begin within a packet.
func findCutInTS(file *io.SectionReader) string {
	for _, packet := range []struct{ spacing, fromSync int64 }{{188, 188}, {192, 188}, {204, 204}} {
		last := file.Size() - packet.fromSync
		if string(bytesAt(file, last, 1)) == "G" && string(bytesAt(file, last-packet.spacing, 1)) == "G" {
			return ""
		}
	}
	return "its last packet is not whole"
}

// findCutInOgg reads the last page: "OggS", a version, flags, 20 more bytes, a count, that many lengths, and the data.
func findCutInOgg(file *io.SectionReader) string {
	const longestPage, flagsAt, countAt, endsStream = 65307, 5, 26, 4
	tail := bytesAt(file, max(file.Size()-longestPage, 0), longestPage)
	page := tail[max(bytes.LastIndex(tail, []byte("OggS\x00")), 0):]
	if len(page) <= countAt || len(page) <= countAt+int(page[countAt]) {
		return "its last page is not whole"
	}
	length := countAt + 1 + int(page[countAt])
	for _, segment := range page[countAt+1 : length] {
		length += int(segment)
	}
	if len(page) < length || page[flagsAt]&endsStream == 0 {
		return "it lacks its last page"
	}
	return ""
}
