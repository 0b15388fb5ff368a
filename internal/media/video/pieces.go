package video

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/pixels/frame"
)

// piece is a finished part of the picture, in a file of the workspace.
type piece struct {
	Name      string
	FirstTick int64 // in the output; in the piece itself, times begin at zero
	Bytes     int64
	Sum       uint32
}

// wholeVideoOptions are those of ffmpeg that count frames or time, or that choose streams.
var wholeVideoOptions = strings.Fields("t to ss frames fs r fpsmax fps_mode vsync enc_time_base output_ts_offset " +
	"pass force_key_frames filter_complex lavfi filter_script map map_metadata map_chapters vn")

// againstPieces says why the output cannot be made from pieces, or returns "".
func (r *run) againstPieces() string {
	filters, options := r.options.TakeFilters("v")
	for _, o := range options {
		if slices.Contains(wholeVideoOptions, o.Name()) {
			return "--encode has " + o[0]
		}
	}
	if !ffmpeg.IsFramewise(filters) {
		return "--encode has filters that may need earlier frames"
	}
	if r.Out.Format != Y4M && strings.ContainsAny(filepath.Dir(atomicfile.Resolve(r.Out.Path)), "\r\n") {
		return "ffmpeg cannot list files in a folder whose name has a line break"
	}
	return ""
}

// pieceSink encodes the picture alone, in pieces that each begin with a key frame. An encoder holds back dozens of
// frames until it is ended, so a file that is still open could lose far more than the last few seconds of work.
type pieceSink struct {
	*encoding
	encoder *encoder // nil between pieces
	current piece
}

func (e *encoding) writeInPieces() error {
	if !e.workspace.load(progressFile, &e.progress) || slices.ContainsFunc(e.progress.Pieces, e.isSpoilt) {
		e.progress = progress{}
	}
	e.workspace.keepOnly(func(name string) bool {
		isFinished := slices.ContainsFunc(e.progress.Pieces, func(p piece) bool { return p.Name == name })
		return isFinished || !strings.HasPrefix(name, "piece-")
	})
	if !e.progress.Finished {
		if err := e.renderPieces(); err != nil {
			return err
		}
	}
	return e.produce(e.join)
}

func (e *encoding) renderPieces() error {
	s := &pieceSink{encoding: e}
	defer func() {
		if s.encoder != nil {
			s.encoder.stop()
		}
	}()
	if err := e.render(s); err != nil {
		return err
	}
	e.progress.Finished = true
	if e.workspace.holdsKey {
		return e.saveProgress(s)
	}
	return s.secure()
}

func (s *pieceSink) put(src frame.Frame, c cue) (err error) {
	ticks := s.nextTick(c)
	if s.encoder == nil {
		// The name is new each time, since the encoder of a killed run may still be writing.
		s.current = piece{Name: "piece-" + rand.Text()[:8] + "." + s.Out.Format, FirstTick: ticks}
		s.encoder, err = s.startEncoder(ffmpeg.Command{Args: slices.Concat(
			[]string{"-copyts"}, nutInput, []string{"-map", "0:0"},
			s.timescaleArgs(), s.pictureArgs(), s.plan.Options.Args(),
			[]string{"-f", s.container.muxer, ffmpeg.FileURL(s.workspace.path(s.current.Name))},
		)})
		if err != nil {
			return err
		}
	}
	return s.encoder.send(src, ticks-s.current.FirstTick)
}

func (s *pieceSink) secure() (err error) {
	if s.encoder == nil {
		return nil
	}
	err = s.encoder.finish()
	s.encoder.stop()
	s.encoder = nil
	if err == nil {
		s.current.Bytes, s.current.Sum, err = syncAndSum(s.workspace.path(s.current.Name))
	}
	s.progress.Pieces = append(s.progress.Pieces, s.current)
	return err
}

func syncAndSum(path string) (size int64, sum uint32, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return 0, 0, err
	}
	hash := crc32.NewIEEE()
	size, err = io.Copy(hash, file)
	return size, hash.Sum32(), errors.Join(err, file.Sync(), file.Close())
}

func (e *encoding) isSpoilt(p piece) bool {
	size, sum, err := syncAndSum(e.workspace.path(p.Name))
	return err != nil || size != p.Bytes || sum != p.Sum
}

// join copies the pieces into the output, and brings the other tracks along.
func (e *encoding) join(path string) error {
	startOf := func(p piece) time.Duration { return e.tick.Duration(p.FirstTick).Round(time.Microsecond) }
	pieces := e.progress.Pieces
	var list strings.Builder
	for i, p := range pieces {
		// A relative name would be resolved as in a web address, where # and ? have meanings.
		fmt.Fprintf(&list, "file '%s'\n", strings.ReplaceAll(ffmpeg.FileURL(e.workspace.path(p.Name)), "'", `'\''`))
		if i+1 < len(pieces) {
			fmt.Fprintln(&list, "duration", ffmpeg.Seconds(startOf(pieces[i+1])-startOf(p)))
		}
	}
	listPath := e.workspace.path("list")
	if err := os.WriteFile(listPath, []byte(list.String()), 0o600); err != nil {
		return err
	}
	input := []string{
		"-itsoffset", ffmpeg.Seconds(startOf(pieces[0])),
		"-protocol_whitelist", "file", "-f", "concat", "-safe", "0", "-auto_convert", "0",
		"-i", ffmpeg.FileURL(listPath),
	}
	mux := func() error {
		picture := append(e.plan.Options.Args(), "-c:v", "copy")
		if e.container.oneRate {
			picture = append(picture, "-r", e.rate.String())
		}
		return e.session.Run(e.muxCommand(input, picture, path))
	}
	err := mux()
	if err != nil && e.plan.CopiesSound && e.ctx.Err() == nil {
		var planErr error
		if e.plan, planErr = e.chooseTracks(true); planErr == nil && mux() == nil {
			e.Note(fmt.Sprintf("the sound could not be copied to its end (%v), and is converted", err))
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return e.stampOutput(path)
}
