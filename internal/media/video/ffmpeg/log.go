package ffmpeg

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Line is one message, which ffmpeg prints as
//
//	[outer @ 0x5581] [source @ 0x55f2] [level] text
//
// with no, one or two names before the level. When threads print at once, a line may come without name and level.
type Line struct {
	Source string // such as a decoder's or a demuxer's name
	Level  string
	Text   string
}

// IsError reports whether the level is that of an error, or worse.
func (l Line) IsError() bool { return l.Level == "error" || l.Level == "fatal" || l.Level == "panic" }

func parseLine(text string) (line Line) {
	text = strings.TrimRight(text, ". \r")
	for strings.HasPrefix(text, "[") && line.Level == "" {
		tag, rest, closed := strings.Cut(text[1:], "]")
		if !closed {
			break
		}
		text = strings.TrimPrefix(rest, " ")
		if source, _, named := strings.Cut(tag, " @ "); named {
			line.Source = source
		} else {
			line.Level = tag
		}
	}
	line.Text = text
	return line
}

// writeFailure matches the errors after which the output is not whole, although some versions exit with 0.
var writeFailure = regexp.MustCompile(
	`^(Error (writing|closing|muxing)|av_interleaved_write_frame|Impossible to open)|No space left|File too large`)

// log is a process's standard error.
type log struct {
	onLine      func(Line)
	partial     []byte
	errors      []string
	writeFailed bool
}

func (l *log) Write(text []byte) (int, error) {
	const maxLength = 4096
	for part := range bytes.Lines(text) {
		content, ended := bytes.CutSuffix(part, []byte("\n"))
		l.partial = append(l.partial, content[:min(len(content), maxLength-len(l.partial))]...)
		if ended {
			l.add(parseLine(string(l.partial)))
			l.partial = l.partial[:0]
		}
	}
	return len(text), nil
}

// add keeps the first errors and the last. The cause is usually among the first, unless the input is damaged.
func (l *log) add(line Line) {
	const first, last = 2, 2
	if l.onLine != nil {
		l.onLine(line)
	}
	message := strings.Replace(strings.TrimSpace(line.Text), FileURL(""), "", 1)
	if !line.IsError() || message == "" || slices.Contains(l.errors, message) {
		return
	}
	l.writeFailed = l.writeFailed || writeFailure.MatchString(message)
	if len(l.errors) == first+last {
		l.errors = slices.Delete(l.errors, first, first+1)
	}
	l.errors = append(l.errors, message)
}

func (l *log) summary() error {
	if len(l.errors) == 0 {
		return nil
	}
	return errors.New(strings.Join(l.errors, "; "))
}

// lossReport matches what ffmpeg says, in one version or another, when a packet could not be decoded in full.
var lossReport = regexp.MustCompile(
	`corrupt decoded frame|concealing \d+ DC|error while decoding MB|` +
		`Error while decoding stream|Error submitting packet to decoder|Decoding error`)

// ReportsLoss reports whether the line says that some of the picture or sound is lost.
func (l Line) ReportsLoss() bool { return lossReport.MatchString(l.Text) }
