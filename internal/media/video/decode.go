package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/nut"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// pipeLead is added to timestamps while they are on a pipe, since NUT has no negative ones. In whole seconds, it is a
// whole number of ticks.
const pipeLead = 3600

// nudge moves a frame that is stamped up to half a second too early to just after the one before it, as screen
// recorders leave such. A larger jump back is an error.
const nudge = "setpts='if(between(PREV_OUTPTS-PTS,0,0.5/TB),PREV_OUTPTS+2,PTS)'"

// decoder is an ffmpeg that sends us raw frames.
type decoder struct {
	*child
	pipe   *bufio.Reader
	frames *nut.Reader
}

func decode(ctx context.Context, path string) (*Reader, error) {
	p, err := probeFile(ctx, path)
	if err != nil {
		return nil, err
	}
	r, filters, err := describe(p)
	if err != nil {
		return nil, err
	}
	d := &decoder{child: newChild(ctx, "ffmpeg", slices.Concat(
		[]string{"-nostdin", "-xerror", "-copyts"}, inputArgs(path),
		[]string{"-map", "0:" + strconv.Itoa(p.video.Index), "-vf", strings.Join(filters, ",")},
		strings.Fields(fmt.Sprintf("-map_metadata -1 -map_chapters -1 -fps_mode passthrough -enc_time_base 1/%d "+
			"-output_ts_offset %d -c:v rawvideo -write_index 0 -f nut pipe:1", r.tick.Den, pipeLead)),
	)...)}
	if err := d.open(); err != nil {
		return nil, err
	}
	r.Size, r.read, r.stop = d.frames.Size, d.read, d.stop
	if d.frames.Aspect.Num > 0 {
		r.Aspect = d.frames.Aspect
	}
	return r, nil
}

// describe works out all that a Reader knows before decoding starts, and the filters that make its frames so.
func describe(p *probe) (*Reader, []string, error) {
	s := p.video
	i := slices.IndexFunc(p.PixelFormats, func(f pixelFormat) bool { return f.Name == s.PixelFormat })
	tick, ok := y4m.ParseRatio(s.Tick)
	if !ok || i < 0 || len(p.PixelFormats[i].Components) == 0 {
		return nil, nil, fmt.Errorf("ffmpeg finds no frame that it can decode in the video stream (codec %q)", s.Codec)
	}
	r := &Reader{tick: tick, colour: s.completed(image.Pt(s.Width, s.Height)), file: p}
	r.Rate, r.Aspect, r.Frames, r.Lossy = p.rate(), y4m.Ratio{Num: 1, Den: 1}, p.frames(), s.lossy()
	var convert string
	r.Format, convert = planarFormat(s, p.PixelFormats[i], &r.colour)
	filters := []string{nudge, convert}
	if p.interlaced() {
		filters = append(filters, "bwdif=mode=send_frame")
		r.Notes = append(r.Notes, "the video is interlaced, and is deinterlaced to one frame for each pair of fields")
	}
	if r.colour.isHDR() {
		r.Notes = append(r.Notes, "the video is HDR: it is upscaled as coded and stays tagged so, "+
			"but mastering-display, HDR10+ and Dolby Vision metadata are lost")
	}
	if p.PixelFormats[i].Flags.Alpha != 0 || s.Tags.Alpha == "1" {
		r.Notes = append(r.Notes, "any transparency in the video is dropped")
	}
	return r, filters, nil
}

func (d *decoder) open() error {
	pipe, err := d.StdoutPipe()
	if err != nil {
		return err
	}
	Widen(pipe)
	if err := d.start(); err != nil {
		return err
	}
	d.pipe = bufio.NewReader(pipe)
	if d.frames, err = nut.NewReader(d.pipe); err == nil {
		return nil
	}
	if err = d.explain(err); errors.Is(err, io.EOF) {
		return errNoFrames
	}
	return err
}

func (d *decoder) read(dst frame.Frame) (time.Duration, error) {
	ticks, size, err := d.frames.Next()
	switch {
	case err != nil:
	case size != y4m.FrameBytes(dst.Format, dst.Size):
		err = fmt.Errorf("ffmpeg sent a frame of %d bytes for %dx%d pixels", size, dst.Size.X, dst.Size.Y)
	default:
		if err = y4m.ReadPlanes(d.pipe, dst); err == nil {
			err = damaged(d.log.err()) // no need to work for hours on what will be thrown away
		}
	}
	if err != nil {
		return 0, d.explain(err)
	}
	return toDuration(ticks, d.frames.Tick) - pipeLead*time.Second, nil
}

// explain ends ffmpeg. If it was ffmpeg that closed the pipe, its reason replaces err.
func (d *decoder) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		if reason := d.wait(); d.log.err() != nil {
			return damaged(d.log.err())
		} else if reason != nil {
			return reason
		}
	}
	d.stop()
	return err
}

func damaged(reason error) error {
	if reason == nil {
		return nil
	}
	return fmt.Errorf("it is cut off or damaged (%w); to save what is left: ffmpeg -i FILE -c:v ffv1 -c:a copy saved.mkv", reason)
}
