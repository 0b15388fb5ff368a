// Package seal marks a file as Twofold's own, so that a later run knows whether it may replace or skip it.
//
// A comment is not enough for that, because editors keep comments. A seal holds a digest of the whole file, so it
// breaks when anything in the file changes. It also says what the file was made from, by digests alone: it holds no
// name, path or time, and the same job always gives the same seal.
//
// A seal is a line of ASCII of a fixed length, which works in any format. The writer puts a blank one wherever the
// format has room, and Finish completes it in place once the file is whole.
package seal

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// prefix starts every seal. Its first four letters also serve as the name of a PNG chunk that is optional, private
// and not to be copied by editors.
const prefix = "twOFold1"

// How far into a file its seal may lie. It may also lie in the last tailReach bytes.
const (
	PictureReach = 68 << 10 // past a JPEG's EXIF block
	VideoReach   = 64 << 20 // past the index of a long MP4
	tailReach    = 4 << 10
)

// Origin identifies an input by its content.
type Origin struct {
	Size   int64
	Digest [8]byte
}

// Recipe is a digest of an input's content and of every setting that decides the output.
type Recipe [16]byte

// Claim is what a seal says about how its file was made.
type Claim struct {
	Origin  Origin
	Recipe  Recipe
	Damaged bool // the input was, and the file holds what could be had
}

// record is a seal's content. After the prefix come its fields in this order, big-endian, in base 64.
type record struct {
	Claim
	Length int64    // of the file
	Head   [4]byte  // a digest of the first bytes, up to the seal
	Sum    [16]byte // a digest of the file; see sum
}

// length is that of a seal's text.
var length = len(record{}.text())

func (r record) text() []byte {
	fields, _ := binary.Append(nil, binary.BigEndian, r) // fails only for types without a fixed size
	return base64.URLEncoding.AppendEncode([]byte(prefix), fields)
}

func parse(text []byte) (r record, ok bool) {
	fields, err := base64.URLEncoding.AppendDecode(nil, text[len(prefix):])
	if err == nil {
		_, err = binary.Decode(fields, binary.BigEndian, &r)
	}
	return r, err == nil
}

// Blank returns the text that a writer stores, as it is and in one piece, for Finish to complete.
func Blank(claim Claim) string { return string(record{Claim: claim}.text()) }

// File is the content of a file, of which a seal may be overwritten.
type File interface {
	io.ReaderAt
	io.WriterAt
}

// Memory is a File that is held in memory.
type Memory []byte

// ReadAt implements io.ReaderAt.
func (m Memory) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m).ReadAt(p, offset)
}

// WriteAt implements io.WriterAt, for bytes that the file already has.
func (m Memory) WriteAt(p []byte, offset int64) (int, error) { return copy(m[offset:], p), nil }

var errNoBlank = errors.New("the output has lost the mark by which Twofold knows its own files")

// Finish completes the blank seal in a whole file. damaged takes the place of the claim's field of that name.
func Finish(file File, size int64, blank string, damaged bool) error {
	offset, found, err := search(file, size, VideoReach, blank)
	if err != nil {
		return err
	}
	if !found {
		return errNoBlank
	}
	s := Seal{file: file, size: size, offset: offset}
	s.record, _ = parse([]byte(blank))
	s.Damaged, s.Length = damaged, size
	if s.Head, err = s.head(); err != nil {
		return err
	}
	if s.Sum, err = s.sum(); err != nil {
		return err
	}
	text := s.text()
	var after [checksumSize]byte
	if n, _ := file.ReadAt(after[:], s.end()); n == len(after) && after == checksum([]byte(blank)) {
		renewed := checksum(text)
		text = append(text, renewed[:]...)
	}
	_, err = file.WriteAt(text, offset)
	return err
}

// checksumSize is the room after a seal where PNG keeps the checksum of its chunk.
const checksumSize = 4

func checksum(text []byte) (sum [checksumSize]byte) {
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(text))
	return sum
}

// Seal is one that was found in a file. Its claim holds only if State says that the file is whole.
type Seal struct {
	record
	file         io.ReaderAt
	size, offset int64
}

// Find returns the seal in a file, or nil if it has none. reach is PictureReach or VideoReach.
func Find(file io.ReaderAt, size, reach int64) (*Seal, error) {
	offset, found, err := search(file, size, reach, prefix)
	if !found || offset+int64(length) > size {
		return nil, err
	}
	text := make([]byte, length)
	if n, err := file.ReadAt(text, offset); n < length {
		return nil, err
	}
	r, ok := parse(text)
	if !ok {
		return nil, nil
	}
	return &Seal{record: r, file: file, size: size, offset: offset}, nil
}

// State is what has become of a sealed file.
type State int

// The states.
const (
	Changed State = iota // by another program, so it may hold someone's work
	CutOff               // the start of what was written, as after a crash or a broken copy
	Whole                // exactly as it was written
)

// State reads the file and holds it against its seal.
//
// A file that is too short may be cut off, or edited by a program that kept the seal. An editor leaves a proper file,
// though. If the format states its length before the seal (as MP4, WebP and TIFF do), then those bytes differ. If it
// ends in a marker (PNG, JPEG, GIF), then the file still does. Neither is true of a file that is cut off.
func (s *Seal) State() (State, error) {
	switch {
	case s.size == s.Length:
		if sum, err := s.sum(); err != nil || sum != s.Sum {
			return Changed, err
		}
		return Whole, nil
	case s.size < s.Length:
		if head, err := s.head(); err != nil || head != s.Head || s.hasEndMarker() {
			return Changed, err
		}
		return CutOff, nil
	}
	return Changed, nil
}

// end returns the offset of the first byte after the seal.
func (s *Seal) end() int64 { return s.offset + int64(length) }

// head returns what the field Head would be for the file as it is now.
func (s *Seal) head() ([4]byte, error) {
	digest, err := digestOf(io.NewSectionReader(s.file, 0, min(s.offset, PictureReach)))
	return [4]byte(digest[:]), err
}

// endMarkers are the last bytes of every PNG, JPEG and GIF.
var endMarkers = []string{"\x60\x82", "\xff\xd9", "\x00\x3b"}

// hasEndMarker errs on the side of keeping a file that cannot be read.
func (s *Seal) hasEndMarker() bool {
	last := make([]byte, 2)
	n, _ := s.file.ReadAt(last, s.size-2)
	return n < len(last) || slices.Contains(endMarkers, string(last))
}

// sum returns a digest of the claim and of the file, leaving out the seal and the room for its checksum.
func (s *Seal) sum() ([16]byte, error) {
	rest := min(s.end()+checksumSize, s.size)
	digest, err := digestOf(
		bytes.NewReader(record{Claim: s.Claim}.text()),
		io.NewSectionReader(s.file, 0, s.offset),
		io.NewSectionReader(s.file, rest, s.size-rest),
	)
	return [16]byte(digest[:]), err
}

func digestOf(parts ...io.Reader) ([sha256.Size]byte, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.MultiReader(parts...))
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// Mentions reports whether text lies where a picture's seal could.
func Mentions(file io.ReaderAt, size int64, text string) bool {
	_, found, _ := search(file, size, PictureReach, text)
	return found
}

// search returns a place of text among a file's last bytes, or else among its first reach bytes.
func search(file io.ReaderAt, size, reach int64, text string) (offset int64, found bool, err error) {
	starts := []int64{max(size-tailReach, 0)}
	for start := int64(0); start < min(size, reach); start += PictureReach {
		starts = append(starts, start)
	}
	window := make([]byte, min(PictureReach+int64(len(text)), size)) // it overlaps the next
	for _, start := range starts {
		n, err := file.ReadAt(window, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, false, err
		}
		if i := bytes.Index(window[:n], []byte(text)); i >= 0 {
			return start + int64(i), true, nil
		}
	}
	return 0, false, nil
}
