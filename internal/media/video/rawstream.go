package video

import (
	"bufio"
	"context"
	"errors"
	"image"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// rawStream is an ffmpeg that sends raw frames, each at its own size. No container that can go through a pipe describes
// every frame by itself, so that comes from the messages of the filter showinfo.
type rawStream struct {
	process *ffmpeg.Process
	pixels  *bufio.Reader
	reports chan report
	ignore  func() // lets ffmpeg print on although nobody takes the reports

	// complain, unless nil, says whether a message tells of damage. The rest is for the goroutine that reads messages.
	complain  func(ffmpeg.Line) bool
	running   bool // the header, with the file's own texts, has been printed
	described bool // draft lacks only its colours
	draft     report
}

// report is what ffmpeg says about a frame.
type report struct {
	look
	stamp       time.Duration
	timed       bool
	rate        ratio.Ratio // zero if not known
	pixelFormat string
	marked      fields.Scan
	key         bool
	complaints  []ffmpeg.Line // the first few since the frame before
}

// reportFilters print the reports, with times in nanoseconds. Side data would only fill the messages.
const reportFilters = "sidedata=delete,settb=1/1000000000,showinfo=checksum=0"

// rawOutput keeps every frame as it is. The times have been reported, and are made to rise to keep the muxer quiet.
var rawOutput = strings.Fields("-map_metadata -1 -map_chapters -1 -fps_mode passthrough -noautoscale " +
	"-c:v rawvideo -bsf:v setts=ts=N -flush_packets 1 -f rawvideo pipe:1")

// startRawStream starts a command whose arguments end with filters, among which are reportFilters.
func startRawStream(session *ffmpeg.Session, c ffmpeg.Command, complain func(ffmpeg.Line) bool) (*rawStream, error) {
	const backlog = 256
	listening, ignore := context.WithCancel(session.Context())
	r := &rawStream{reports: make(chan report, backlog), ignore: ignore, complain: complain}
	c.Args, c.PipeOut = slices.Concat(c.Args, rawOutput), true
	c.OnLine = func(line ffmpeg.Line) {
		if complete, ok := r.parse(line); ok {
			select {
			case r.reports <- complete:
			case <-listening.Done():
			}
		}
	}
	var err error
	if r.process, err = session.Start(c); err != nil {
		return nil, err
	}
	r.pixels = bufio.NewReader(r.process.Out)
	return r, nil
}

var (
	rateLine   = regexp.MustCompile(`^config in time_base: \S+, frame_rate: (\d+/\d+)`)
	frameLine  = regexp.MustCompile(`n: *\d+ pts: *(\S+) .*fmt:(\S+) .*sar:(\S+) s:(\d+)x(\d+) i:(.) iskey:(\d)`)
	colourLine = regexp.MustCompile(
		`^color_range:(\w+) color_space:([\w-]+) color_primaries:([\w-]+) color_trc:([\w-]+)$`)
)

// parse takes a message, and returns a report if that completes one.
func (r *rawStream) parse(line ffmpeg.Line) (complete report, ok bool) {
	const maxComplaints = 8
	if !r.running {
		r.running = line.Text == "Stream mapping:"
		return complete, false
	}
	if r.complain != nil && len(r.draft.complaints) < maxComplaints && r.complain(line) {
		r.draft.complaints = append(r.draft.complaints, line)
	}
	if match := rateLine.FindStringSubmatch(line.Text); match != nil {
		r.draft.rate = ratio.Parse(match[1])
	} else if match := frameLine.FindStringSubmatch(line.Text); match != nil {
		r.draft.describe(match[1:])
		r.described = true
	}
	if !r.described || !strings.Contains(line.Text, "color_trc:") {
		return complete, false
	}
	// This line is printed in pieces. If another thread has come between them, the last frame's colours stand.
	if match := colourLine.FindStringSubmatch(line.Text); match != nil {
		r.draft.Colour = colour{FullRange: match[1] == "pc", Matrix: match[2], Primaries: match[3], Transfer: match[4]}
	}
	complete = r.draft
	r.draft.complaints, r.described = nil, false
	return complete, true
}

func (r *report) describe(values []string) {
	const stamp, pixelFormat, aspect, width, height, scan, key = 0, 1, 2, 3, 4, 5, 6
	nanoseconds, err := strconv.ParseInt(values[stamp], 10, 64)
	r.stamp, r.timed = time.Duration(nanoseconds), err == nil
	r.pixelFormat = values[pixelFormat]
	r.Aspect = ratio.Parse(values[aspect])
	if !r.Aspect.Known() {
		r.Aspect = ratio.One
	}
	r.Aspect = r.Aspect.Times(1, 1)
	x, _ := strconv.Atoi(values[width])
	y, _ := strconv.Atoi(values[height])
	r.Size = image.Pt(x, y)
	r.marked = fields.Scan{}
	if values[scan] != "P" {
		r.marked = fields.Scan{Kind: fields.Interlaced, BottomFirst: values[scan] == "B"}
	}
	r.key = values[key] == "1"
}

var errOutOfStep = errors.New("ffmpeg's frames do not match what it says about them")

// next returns the next frame's report. At the end it returns io.EOF, or ffmpeg's failure, with any last complaints.
func (r *rawStream) next() (report, error) {
	select {
	case next := <-r.reports:
		return next, nil
	case <-r.process.Ended():
	}
	select {
	case next := <-r.reports:
		return next, nil
	default:
	}
	_, spare := r.pixels.Peek(1)
	err := r.process.Wait()
	r.ignore()
	switch {
	case err == nil && spare == nil:
		err = errOutOfStep
	case err == nil:
		err = io.EOF
	}
	return report{complaints: r.draft.complaints}, err
}

// fill reads the pixels of the frame that next has described.
func (r *rawStream) fill(dst frame.Frame) error {
	if y4m.ReadPlanes(r.pixels, dst) == nil {
		return nil
	}
	r.ignore()
	if err := r.process.Wait(); err != nil {
		return err
	}
	return errOutOfStep
}

// stop ends the stream early.
func (r *rawStream) stop() {
	r.ignore()
	r.process.Stop()
}
