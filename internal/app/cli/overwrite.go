package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"twofold/internal/app/batch"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/seal"
	"twofold/replay"
	"twofold/rr"
)

// The reasons to keep a file.
var (
	errForeign = errors.New("Twofold did not make it") //nolint:staticcheck // it starts with a name
	errChanged = errors.New("it was changed since Twofold made it")
)

// oldFile is what stands where an output is to go.
type oldFile struct {
	info  fs.FileInfo // nil if there is nothing
	claim seal.Claim  // zero unless it is a whole result of ours
}

// isStream reports whether it is a device or a named pipe, which is written in place.
func (o oldFile) isStream() bool { return o.info != nil && !o.info.Mode().IsRegular() }

// checkOutput is the one rule for every picture, video, recording and shader: no input is ever replaced, and no file
// that may hold someone's work is without --force. known is the result of an earlier check, if there was one.
func (j *job) checkOutput(path string, known oldFile) (old oldFile, err error) {
	old.info, err = atomicfile.Inspect(path)
	switch {
	case err != nil || old.info == nil || old.isStream():
		return old, err
	case j.protected.has(old.info):
		return old, fmt.Errorf("the output %s would replace the input", path)
	case j.force || old.info.Size() == 0: // an empty file, as mktemp makes, holds nothing to lose
		return old, nil
	case known.info != nil && os.SameFile(known.info, old.info) && keyOf(known.info) == keyOf(old.info):
		return known, nil
	}
	if old.claim, err = recognise(path, old.info.Size()); err != nil {
		return old, fmt.Errorf("%s is kept: %w; --force replaces it", path, err)
	}
	return old, nil
}

// recognise fails unless Twofold made a file and nothing has been added to it since. It returns the claim of a file
// that is also whole.
func recognise(path string, size int64) (seal.Claim, error) {
	file, err := os.Open(path)
	if err != nil {
		return seal.Claim{}, err
	}
	defer file.Close()
	found, err := seal.Find(file, size, seal.VideoReach)
	if err != nil {
		return seal.Claim{}, err
	}
	if found == nil {
		return seal.Claim{}, recogniseUnsealed(file, size)
	}
	switch state, err := found.State(); {
	case err != nil:
		return seal.Claim{}, err
	case state == seal.CutOff && !isShader(file): // text that an editor has shortened looks cut off too
		return seal.Claim{}, nil
	case state != seal.Whole:
		return seal.Claim{}, errChanged
	}
	return found.Claim, nil
}

// recogniseUnsealed knows our files that have no seal: recordings, Y4M, and the pictures of the first release.
func recogniseUnsealed(file *os.File, size int64) error {
	head := make([]byte, batch.HeadSize)
	n, _ := file.ReadAt(head, 0) // the search for a seal has read as much
	switch {
	case seal.IsY4M(file) || replay.IsRecording(head[:n]) && endsAsRecording(file, size):
		return nil
	case !imagefile.IsPicture(head[:n]) || !seal.Mentions(file, size, imagefile.CommentStart):
		return errForeign
	}
	content, err := io.ReadAll(file)
	if err == nil && !imagefile.IsUnsealedResult(content, rr.DefaultMaxPixels) {
		return errChanged
	}
	return err
}

// endsAsRecording reports whether the last chunk of a recording, which docs/recordings.md describes, ends the file.
func endsAsRecording(file io.ReaderAt, size int64) bool {
	const tag, chunkSize = "end.", 24
	found := make([]byte, len(tag))
	_, err := file.ReadAt(found, size-chunkSize)
	return err == nil && string(found) == tag
}

// fileSet knows files under any of their names.
type fileSet map[fileKey][]fs.FileInfo

// fileKey spares comparing every file with every other. All names of a file have the same one.
type fileKey struct{ size, modified int64 }

func keyOf(info fs.FileInfo) fileKey { return fileKey{info.Size(), info.ModTime().UnixNano()} }

func (s fileSet) addPath(path string) { s.add(os.Stat(path)) }

// addStream adds the file behind an input, such as redirected standard input.
func (s fileSet) addStream(stream any) {
	if file, ok := stream.(*os.File); ok {
		s.add(file.Stat())
	}
}

func (s fileSet) add(info fs.FileInfo, err error) {
	if err == nil && info.Mode().IsRegular() {
		s[keyOf(info)] = append(s[keyOf(info)], info)
	}
}

func (s fileSet) has(info fs.FileInfo) bool {
	for _, member := range s[keyOf(info)] {
		if os.SameFile(member, info) {
			return true
		}
	}
	return false
}

func (s fileSet) hasPath(path string) bool {
	info, err := os.Stat(path)
	return err == nil && s.has(info)
}

func (s fileSet) hasStream(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && s.has(info)
}
