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

// inspect applies one of this file's functions, which may be nil, to a video.
func inspect(f *ffmpeg.File, find func(*io.SectionReader) string) (finding string, err error) {
	if find == nil {
		return "", nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return "", err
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
	for end := int64(0); ; {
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
		if name := string(box[4:8]); end > file.Size() && (name == "mdat" || name == "moof") {
			return shorterThan(file, end)
		}
	}
}

// findCutInASF reads the file's properties: their ID, their length, the file's ID, its length, and later its flags.
func findCutInASF(file *io.SectionReader) string {
	const propertiesID, lengthAt, flagsAt, isLive = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11", 40, 88, 1
	head := bytesAt(file, 0, 64<<10)
	at := bytes.Index(head, []byte(propertiesID))
	if at < 0 || at+flagsAt >= len(head) || head[at+flagsAt]&isLive != 0 {
		return ""
	}
	return shorterThan(file, int64(binary.LittleEndian.Uint64(head[at+lengthAt:])))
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
	trailerAt := file.Size() - flvTagTrailer
	length := int64(binary.BigEndian.Uint32(append(bytesAt(file, trailerAt, 4), 0, 0, 0, 0)))
	if flvTagLength(file, trailerAt-length) == length || findBreakInFLV(file) == "" { // some writers get trailers wrong
		return ""
	}
	return "its last tag is not whole"
}

// findBreakInFLV walks the tags. ffmpeg may stop without a word where one does not lead to the next.
func findBreakInFLV(file *io.SectionReader) string {
	end := int64(flvHeader)
	for end < file.Size() {
		end += flvTagLength(file, end) + flvTagTrailer
	}
	if end > file.Size() {
		return "its tags do not follow one another"
	}
	return ""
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
