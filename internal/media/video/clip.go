// Package video reads, upscales and writes video as a stream of frames. It handles Y4M itself; everything else goes
// through the user's ffmpeg and ffprobe, with raw frames on pipes.
//
// A [Job] first reads the whole input, to learn its clock, its fields, its sizes and its damage: that is the survey.
// Then frames flow through these stages, of which most videos need few:
//
//	decode -> whole pictures, one colour -> the span asked for -> the user's filters -> network -> output
//
// A [Player] has no time for a survey, and judges the fields a few frames ahead.
package video

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/fields"
	"twofold/internal/media/video/pipe"
	"twofold/internal/media/video/ratio"
	"twofold/internal/media/video/y4m"
	"twofold/internal/pixels/frame"
)

// Clip is an input that has been opened. It holds no process.
type Clip struct {
	Size     image.Point   // as the file states it; frames may have others
	Duration time.Duration // an estimate; zero if there is none
	Lossy    bool          // the codec usually leaves artefacts

	samples frame.Format // only the layout, the depth and the siting count
	rate    ratio.Ratio  // of the stored frames, as far as the file tells
	tick    ratio.Ratio  // the unit of its timestamps, in seconds

	// For a file that ffmpeg reads:
	file    *ffmpeg.File
	video   *ffmpeg.Stream
	version ffmpeg.Version

	// For Y4M:
	y4m     *y4m.Reader
	y4mFile *os.File // nil if it can be read only once
	closer  io.Closer
}

// Open opens a video file, or a named pipe of Y4M.
func Open(ctx context.Context, path string) (*Clip, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	head := make([]byte, len(y4m.Magic))
	_, err = file.ReadAt(head, 0)
	isPipe := err != nil && !errors.Is(err, io.EOF)
	if !isPipe && string(head) != y4m.Magic {
		_ = file.Close() // nothing was written
		return probe(ctx, path)
	}
	c, err := OpenStream(file)
	if err != nil {
		_ = file.Close()
		if !isPipe && errors.Is(err, y4m.ErrColourSpace) {
			if c, probeErr := probe(ctx, path); probeErr == nil { // ffmpeg reads more kinds
				return c, nil
			}
		}
		return nil, err
	}
	c.closer = file
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		frames := (info.Size() - c.y4m.Offset(0)) / (c.y4m.Offset(1) - c.y4m.Offset(0))
		c.y4mFile, c.Duration = file, c.tick.Duration(frames)
	}
	return c, nil
}

// OpenStream opens Y4M. Other containers must be files, as they are read more than once.
func OpenStream(in io.Reader) (*Clip, error) {
	pipe.Widen(in)
	head := make([]byte, len(y4m.Magic))
	if _, err := io.ReadFull(in, head); err != nil {
		return nil, fmt.Errorf("no video: %w", err)
	}
	if string(head) != y4m.Magic {
		return nil, errors.New("only Y4M video can come through a pipe: " +
			"name the file, or pipe `ffmpeg -i FILE -f yuv4mpegpipe -`")
	}
	r, err := y4m.NewReader(io.MultiReader(bytes.NewReader(head), in))
	if err != nil {
		return nil, err
	}
	return &Clip{Size: r.Size, samples: r.Format, rate: r.Rate, tick: r.Rate.Inverse(), y4m: r}, nil
}

// Widen enlarges the buffer of a pipe that may bring video. Anything but a pipe is left alone.
func Widen(stream any) { pipe.Widen(stream) }

// Close releases the file.
func (c *Clip) Close() {
	if c.closer != nil {
		_ = c.closer.Close() // nothing was written
	}
}

// CanSeek reports whether the clip can be read more than once, and from any time.
func (c *Clip) CanSeek() bool { return c.file != nil || c.y4mFile != nil }

// cleanCodecs are lossless, or so nearly that the network should not look for artefacts.
var cleanCodecs = strings.Fields("rawvideo v210 v410 r210 ffv1 huffyuv ffvhuff utvideo magicyuv lagarith png qtrle " +
	"apng gif zmbv tscc cscd flashsv fraps prores dnxhd cfhd")

func probe(ctx context.Context, path string) (c *Clip, err error) {
	session := ffmpeg.NewSession(ctx)
	defer session.Close()
	c = &Clip{}
	if c.version, err = session.Version(); err != nil {
		return nil, err
	}
	if c.file, err = session.Probe(path); err != nil {
		return nil, err
	}
	c.video = c.file.MainVideo()
	if c.video == nil {
		return nil, errors.New("it has no video stream")
	}
	pixels, known := c.file.PixelFormat(c.video.PixelFormat)
	if !known || !c.video.Tick.Known() {
		return nil, fmt.Errorf("ffmpeg finds no frame that it can decode in %s", c.video)
	}
	c.Size = image.Pt(c.video.Width, c.video.Height)
	c.Duration = c.file.Format.Duration.Duration
	c.Lossy = !slices.Contains(cleanCodecs, c.video.Codec)
	c.samples = samplesFor(pixels)
	c.samples.Siting = frame.Siting(max(slices.Index(sitingNames[:], c.video.Siting), 0))
	c.rate, c.tick = statedRate(c.video), c.video.Tick
	return c, nil
}

// statedRate returns the usual frame rate, as far as a stream's header tells it.
func statedRate(s *ffmpeg.Stream) ratio.Ratio {
	const fastestRate = 240
	if s.MeanRate.Known() && (s.BaseRate.Float() > fastestRate || markedScan(s).Kind != fields.Progressive) {
		return s.MeanRate
	}
	return cmp.Or(s.BaseRate, s.MeanRate, ratio.New(25, 1))
}

// judgesFields reports whether frames are looked at. Y4M that calls itself progressive is taken at its word, since it
// is how programs hand over frames that they have prepared, and it must work without ffmpeg.
func (c *Clip) judgesFields(choice fields.Choice) bool {
	if c.file == nil && choice == fields.Auto {
		return c.y4m.Interlaced
	}
	return choice != fields.AsProgressive
}

// turnAfterFields returns the filter for a quarter turn that must wait until the fields are dealt with, or "". The
// decoder's own turn would make columns of them.
func (c *Clip) turnAfterFields(choice fields.Choice) string {
	if c.file == nil || choice == fields.AsProgressive {
		return ""
	}
	if choice == fields.Auto && markedScan(c.video).Kind == fields.Progressive {
		return ""
	}
	return c.video.QuarterTurn()
}

// notes lists what is lost of the picture whatever the output.
func (c *Clip) notes() (notes []string) {
	if c.file == nil {
		return nil
	}
	pixels, _ := c.file.PixelFormat(c.video.PixelFormat)
	if pixels.Flags.Alpha != 0 || c.video.Tags.Get("alpha_mode") == "1" { // VP8 and VP9 keep it beside the frames
		notes = append(notes, "any transparency in the video is dropped")
	}
	return notes
}
