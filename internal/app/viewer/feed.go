package viewer

import (
	"context"
	"strings"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/pace"
	"twofold/internal/pixels/frame"
)

// feed is a goroutine that decodes one name of a playlist.
type feed struct {
	playlist media.Playlist
	frames   chan decoded
	cancel   context.CancelFunc
	moving   bool
	earlier  *feed // was still opening when this one was dropped on the window, and goes on if this one is bad
}

type decoded struct {
	media.Frame
	err error
}

func (f *feed) channel() <-chan decoded {
	if f == nil {
		return nil
	}
	return f.frames
}

func (f *feed) stop() {
	if f != nil {
		f.cancel()
		f.earlier.stop()
	}
}

func (a *app) openNames(names []string) {
	a.background(func() func() {
		playlist, err := media.NewPlaylist(names...)
		if err != nil {
			return func() { a.warn(err) }
		}
		return func() {
			earlier := a.opening
			a.opening = nil
			a.open(playlist)
			a.opening.earlier = earlier
		}
	})
}

// open starts on a playlist's current name. What plays now goes on until that gives a frame.
func (a *app) open(playlist media.Playlist) {
	a.opening.stop()
	ctx, cancel := context.WithCancel(a.ctx)
	f := &feed{playlist: playlist, frames: make(chan decoded, 2), cancel: cancel}
	a.opening = f
	a.feeds.Go(func() {
		send := func(d decoded) error {
			select {
			case f.frames <- d:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		if err := a.play(ctx, playlist.Name(), a.Stdin, func(frame media.Frame) error { return send(decoded{Frame: frame}) }); err != nil {
			_ = send(decoded{err: err})
		}
	})
}

func (a *app) switchFeed(first decoded) {
	f := a.opening
	a.opening = nil
	if first.err != nil {
		f.cancel()
		if a.opening = f.earlier; a.feed == nil && a.opening == nil {
			a.fail(first.err)
		} else {
			a.warn(first.err)
		}
		return
	}
	a.feed.stop()
	f.earlier.stop()
	a.feed, a.playlist, f.moving = f, f.playlist, first.Moving
	a.abandonJobs()
	a.player = pace.Player[media.Frame]{EveryFrame: a.EveryFrame}
	a.governor = pace.NewGovernor(a.models.costs())
	a.receive(first)
}

func (a *app) wantedFrames() <-chan decoded {
	if !a.player.Hungry() {
		return nil
	}
	return a.feed.channel()
}

func (a *app) receive(d decoded) {
	if d.err != nil {
		a.fail(d.err)
		return
	}
	for _, note := range d.Notes {
		a.Notify(a.feed.playlist.Title() + ": " + note)
	}
	if len(d.Notes) > 0 {
		a.hud.say(strings.Join(d.Notes, "; "))
	}
	a.player.Add(d.Frame, d.Time, frame.PackedBytes(d.Pixels.Format, d.Pixels.Size))
	a.player.DropLate(time.Now())
}

func (a *app) moving() bool { return a.feed != nil && a.feed.moving }

// awaitFeeds gives the decoders time to end their child processes. One that is blocked on a pipe never ends.
func (a *app) awaitFeeds() {
	ended := make(chan struct{})
	go func() {
		a.feeds.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(time.Second):
	}
}
