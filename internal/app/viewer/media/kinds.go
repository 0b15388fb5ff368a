package media

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"time"

	"twofold/internal/dev/scene"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/video"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
	"twofold/replay"
	"twofold/rr"
)

const (
	// maxPixels bounds a frame, whose upscale then takes 1 GB on the device.
	maxPixels = 64_000_000
	// untimed is the time between frames that have no timestamps: the scene's and a recording's.
	untimed = time.Second / 30
	// undelayed is what browsers give a frame of an animation that states no delay.
	undelayed = time.Second / 10
)

// sceneSize doubles to what fits a window on a 1080p screen.
var sceneSize = image.Pt(768, 432)

func hintFor(lossy bool) model.Source {
	if lossy {
		return model.Compressed
	}
	return model.Auto
}

func (p *play) scene() (err error) {
	for t := time.Duration(0); err == nil; t += untimed {
		pixels := frame.Packed(frame.RGBA8, sceneSize, scene.Render(sceneSize.X, sceneSize.Y, t).Pix)
		err = p.put(Frame{Pixels: pixels, Moving: true, Time: t, Hint: model.Render})
	}
	return err
}

func (p *play) picture(in io.Reader) error {
	picture, err := imagefile.Read(in, rr.DefaultMaxPixels)
	if err != nil {
		return err
	}
	if err := frame.CheckArea(picture.Size, maxPixels); err != nil {
		return err
	}
	var elapsed time.Duration
	for decoded, err := range picture.Frames {
		if err != nil {
			return err
		}
		f, err := fromImage(decoded.Image)
		if err != nil {
			return err
		}
		f.Moving = picture.Count > 1
		f.Time = elapsed
		f.Hint = hintFor(picture.Lossy())
		if p.index == 0 {
			f.Notes = picture.Warnings
		}
		if err := p.put(f); err != nil {
			return err
		}
		elapsed += cmp.Or(decoded.Delay(), undelayed)
	}
	p.gap = elapsed + p.shift - p.last
	return nil
}

func (p *play) video(ctx context.Context, in io.Reader, path string) (err error) {
	var clip *video.Clip
	if path == "" {
		clip, err = video.OpenStream(in)
	} else {
		clip, err = video.Open(ctx, path)
	}
	if err != nil {
		return err
	}
	defer clip.Close()
	if err := frame.CheckArea(clip.Size, maxPixels); err != nil {
		return err
	}
	player, err := clip.Play(ctx, p.Fields)
	if err != nil {
		return err
	}
	defer player.Close()
	for sought := false; ; {
		picture, err := player.Next()
		if err != nil {
			return unlessEOF(err)
		}
		if sought {
			p.index = picture.Number
		}
		f := Frame{
			Pixels: picture.Pixels, Aspect: picture.Aspect.Float(), Moving: true, Time: picture.Time,
			Hint: hintFor(clip.Lossy), Notes: picture.Notes,
		}
		if clip.CanSeek() {
			f.Position, f.Length = picture.Time, player.Duration()
		}
		err = p.put(f)
		var seek Seek
		sought = errors.As(err, &seek)
		if sought {
			err = player.Seek(seek.To)
		}
		if err != nil {
			return err
		}
	}
}

// recording reads one frame ahead, to tell a recorded picture from a clip.
func (p *play) recording(in io.Reader) error {
	r, err := replay.NewReader(in, 4*maxPixels)
	if err == nil && p.model == nil {
		p.model, err = ParseModel("recorded", r.Options().ModelData)
	}
	if err != nil {
		return err
	}
	var link *Link
	pixels, hint, err := r.Next()
	for err == nil {
		if r.Temporal() {
			link = &Link{Rendered: r.Rendered(), before: link}
		}
		f := Frame{
			Pixels: pixels, Time: time.Duration(p.index) * untimed, Hint: model.Source(hint),
			Model: p.model, Wrap: r.Options().Edge == rr.EdgeWrap, Strength: r.Strength(), Link: link,
		}
		pixels, hint, err = r.Next()
		f.Moving = p.index > 0 || err == nil
		if err := p.put(f); err != nil {
			return err
		}
	}
	return unlessEOF(err)
}

func unlessEOF(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file that is cut off
		return nil
	}
	return err
}
