package viewer

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"twofold/internal/app/viewer/media"
	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
	"twofold/internal/network/model"
	"twofold/replay"
	"twofold/rr"
)

// freeName returns a path that no file has and that this run has not used.
func (a *app) freeName(extension string) string {
	for {
		a.saved++
		path := filepath.Join(a.SaveTo, fmt.Sprintf("twofold-%03d%s", a.saved, extension))
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// write makes a file in the background. Quitting waits for it, and a failure is also the viewer's result.
func (a *app) write(work func() (notice string, err error), then func()) {
	a.background(func() func() {
		notice, err := work()
		if err != nil {
			a.lost.Store(true)
			a.Notify(err.Error())
		} else {
			a.Notify(notice)
		}
		return func() {
			then()
			if err != nil {
				a.hud.complain(err)
			} else {
				a.hud.say(notice)
			}
		}
	})
}

func (a *app) save() {
	if a.shown == nil {
		return
	}
	picture, err := a.shown.shot.Picture(a.ctx)
	path := a.freeName(".png")
	a.write(func() (string, error) {
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return "Saved " + path, imagefile.Save(path, picture)
	}, func() {})
}

// recordingBacklog is the memory for frames that wait for the recorder, which is slower than playback.
const recordingBacklog = 256 << 20

// recorder is a recording under way. It has one model and one rule for edges.
type recorder struct {
	model           *media.Model
	wrap            bool
	queue           chan media.Frame // with the Hint and the Strength that were used
	frames, skipped int

	lastPixel    *byte // so that showing a frame again does not record it again
	lastSource   model.Source
	lastStrength int
}

func (a *app) toggleRecording() {
	if a.record != nil || a.shown == nil {
		a.stopRecording()
		return
	}
	f := a.shown.Frame
	room := min(recordingBacklog/f.Bytes()+1, 256)
	r := &recorder{model: a.shown.model, wrap: f.Wrap, queue: make(chan media.Frame, room)}
	options := rr.Options{ModelData: r.model.File, Device: a.choice.Device.ID(), Kernel: a.choice.Variant.Name}
	if r.wrap {
		options.Edge = rr.EdgeWrap
	}
	path := a.freeName(".rec")
	a.write(func() (string, error) {
		ctx := context.WithoutCancel(a.ctx) // quitting finishes the recording
		err := atomicfile.Write(path, func(w io.Writer) error { return r.run(ctx, w, options) })
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Recorded %s (frames: %d, passed over: %d)", path, r.frames, r.skipped), nil
	}, func() {
		if a.record == r {
			a.stopRecording()
		}
	})
	a.record = r
	a.recordShown()
}

func (r *recorder) run(ctx context.Context, w io.Writer, options rr.Options) error {
	out, err := replay.NewRecorder(ctx, w, options)
	if err != nil {
		return err
	}
	for f := range r.queue {
		out.SetStrength(f.Strength)
		switch {
		case r.model.Temporal:
			err = out.AddRendered(ctx, f.Link.Rendered)
		case f.Alpha:
			err = out.AddImage(ctx, f.Raster().Image(), rr.Source(f.Hint))
		default:
			err = out.AddFrame(ctx, f.Pixels, rr.Source(f.Hint))
		}
		if err != nil {
			_ = out.Close() // the first error is the cause
			return err
		}
	}
	return out.Close()
}

func (a *app) recordShown() {
	r, f := a.record, a.shown.Frame
	f.Hint, f.Strength = a.shown.source, a.shown.strength
	switch pixel := &f.Pixels.Planes[0].Pix[0]; {
	case r == nil:
	case a.shown.model != r.model || f.Wrap != r.wrap:
		a.stopRecording()
	case pixel == r.lastPixel && f.Hint == r.lastSource && f.Strength == r.lastStrength:
	case len(r.queue) == cap(r.queue):
		r.skipped++
	default:
		r.queue <- f
		r.frames++
		r.lastPixel = pixel
		r.lastSource = f.Hint
		r.lastStrength = f.Strength
	}
}

func (a *app) stopRecording() {
	if a.record != nil {
		close(a.record.queue)
		a.record = nil
		a.hud.say("Finishing the recording…")
	}
}
