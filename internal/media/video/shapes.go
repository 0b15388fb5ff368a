package video

import (
	"slices"
	"time"

	"twofold/internal/media/video/clock"
	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/ratio"
)

// shapes lists where the shape of a broadcast's pixels changes, as between a wide film and an old programme. From
// version 6.1 on, ffmpeg gives every frame the shape of the first, and only ffprobe tells the true one.
type shapes []shapeChange

type shapeChange struct {
	From   time.Duration
	Aspect ratio.Ratio
}

// readShapes decodes the key frames that a clock covers. Only they can change the shape.
func (c *Clip) readShapes(session *ffmpeg.Session, played *clock.Clock, whole bool) (found shapes, err error) {
	if !c.file.IsBroadcast() || !c.version.KeepsFirstShape() || len(played.Keys) == 0 {
		return nil, nil
	}
	keys := played.Keys
	err = session.KeyFrames(c.file, c.video, func(f ffmpeg.KeyFrame) bool {
		for len(keys) > 1 && keys[1].Position <= f.Position {
			keys = keys[1:]
		}
		if len(found) == 0 || found[len(found)-1].Aspect != f.Aspect {
			found = append(found, shapeChange{played.Time(clock.Moment{Part: keys[0].Part, Stamp: f.Stamp}), f.Aspect})
		}
		return whole || len(keys) > 1
	})
	return found, err
}

// at returns the shape at a time. stated is what ffmpeg says.
func (s shapes) at(t time.Duration, stated ratio.Ratio) ratio.Ratio {
	if len(s) < 2 {
		return stated
	}
	for _, change := range slices.Backward(s[1:]) {
		if change.From <= t {
			return change.Aspect
		}
	}
	return s[0].Aspect
}
