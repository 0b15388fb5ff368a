package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"twofold/internal/app/batch"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/seal"
	"twofold/internal/media/video"
)

// A task's output takes three steps. settleOutput names it and checks that it may be written. claim, or stamp for a
// video, says what it will be made from, and finds out whether it is there already. produce writes and seals it.

// errFinished ends a task of a batch whose output an earlier run has made from the same input and settings.
var errFinished = errors.New("already finished")

// settleOutput gives an output that is a folder the input's name, with the extension of --format or else the usual
// one. Then it applies the rules that protect what is already there.
func (t *task) settleOutput(usual string) (err error) {
	if t.out == pipe {
		if t.protected.hasStream(t.stdout) {
			return errors.New("standard output would replace the input")
		}
		return nil
	}
	t.use("force")
	if t.goesIntoFolder() {
		if t.format != "" {
			usual = "." + t.format
		}
		t.nameAfterInput(usual)
	}
	if t.out != t.output && !t.inBatch {
		if err := os.MkdirAll(t.output, 0o777); err != nil {
			return err
		}
		atomicfile.RemoveLeftovers(t.out)
	}
	if t.isRecording(t.out) {
		return errRecordingClashes
	}
	t.old, err = t.checkOutput(t.out, oldFile{})
	return err
}

// goesIntoFolder reports whether the output still lacks a name of its own.
func (t *task) goesIntoFolder() bool {
	return t.in != pipe && t.out != pipe && t.out == t.output && namesFolder(t.out)
}

func (t *task) nameAfterInput(extension string) {
	t.out = filepath.Join(t.out, batch.Rename(filepath.Base(t.in), extension))
}

// namesFolder reports whether path is a folder, or ends like one.
func namesFolder(path string) bool { return isFolder(path) || os.IsPathSeparator(path[len(path)-1]) }

// mayResume reports whether a finished output is skipped. It would be missing from a recording.
func (t *task) mayResume() bool { return t.inBatch && !t.force && t.recordTo == "" }

// claim prepares the output's seal. settings names what decides its bytes, besides the input and the flags that
// pictures and videos share.
func (t *task) claim(input *seal.Input, settings string) error {
	shared := fmt.Sprintf("model %x%s, edge %s, metadata %s, ", t.modelDigest, t.strengthText, t.edge, t.metadata)
	claim := input.Claim(shared + settings)
	t.recipe, t.blank = claim.Recipe, seal.Blank(claim)
	switch {
	case !t.mayResume() || t.old.claim.Recipe != claim.Recipe:
		return nil
	case t.old.claim.Damaged:
		return damagedError{fmt.Errorf("%w, from an input that is damaged", errFinished)}
	}
	return errFinished
}

// stamp is claim for a video. It returns the text that the video must hold.
func (t *task) stamp(settings string) (string, error) {
	format := cmp.Or(t.format, videoFormatOf(t.out), video.Y4M)
	file, isFile := t.reader.(*os.File)
	switch {
	case format == video.Y4M && !t.inBatch: // the same bytes as a pipe gets
		return seal.Y4MMark, nil
	case !isFile:
		t.blank = seal.Blank(seal.Claim{})
		return t.blank, nil
	}
	input, err := seal.ReadInput(io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return "", err
	}
	err = t.claim(input, fmt.Sprintf("%s, source %s, %s, %s", format, t.source, t.size, settings))
	if format == video.Y4M {
		t.blank = seal.Y4MBlank
		if t.mayResume() && isFinishedY4M(t.out, t.recipe) {
			err = errFinished
		}
	}
	return t.blank, err
}

func isFinishedY4M(path string, recipe seal.Recipe) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return seal.FollowsY4M(file, info.Size(), recipe)
}

// produce has fill write a temporary file, seals it, and gives it the output's name. After a damagedError it does so
// too, and returns that error.
func (t *task) produce(fill func(temporary string) error) error {
	var damage error
	err := atomicfile.Produce(t.out, func(temporary string) error {
		if err := fill(temporary); isDamaged(err) {
			damage = err
		} else if err != nil {
			return err
		}
		if t.old.isStream() {
			return nil
		}
		if err := t.finishSeal(temporary, damage != nil); err != nil {
			return err
		}
		_, err := t.checkOutput(t.out, t.old) // someone may have saved a file there in the meantime
		return err
	})
	return cmp.Or(err, damage)
}

func (t *task) finishSeal(path string, damaged bool) error {
	if t.blank == "" || t.blank == seal.Y4MBlank && damaged { // Y4M cannot remember that, so it is done again
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case t.blank == seal.Y4MBlank:
		err = seal.FinishY4M(file, info.Size(), t.recipe)
	default:
		err = seal.Finish(file, info.Size(), t.blank, damaged)
	}
	return errors.Join(err, file.Close())
}

// write is produce for an encoder of ours. A stream cannot be sealed afterwards, so its bytes wait in memory.
func (t *task) write(encode func(io.Writer) error) error {
	if t.out != pipe && !t.old.isStream() {
		return t.produce(func(temporary string) error { return atomicfile.Fill(temporary, encode) })
	}
	var file bytes.Buffer
	if err := encode(&file); err != nil {
		return err
	}
	if err := seal.Finish(seal.Memory(file.Bytes()), int64(file.Len()), t.blank, false); err != nil {
		return err
	}
	send := func(w io.Writer) error {
		_, err := file.WriteTo(w)
		return err
	}
	if t.out == pipe {
		return send(t.stdout)
	}
	return atomicfile.Write(t.out, send)
}
