package viewer

import (
	"context"
	"strings"
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/pace"
)

// feed is a goroutine that decodes one name of a playlist.
type feed struct {
	playlist media.Playlist
	frames   chan decoded
	cancel   context.CancelFunc
	moving   bool
	earlier  *feed // was still opening when this one was dropped on the window, and goes on if this one is bad

	seeks            chan seek // has room for one
	asked            seek
	answered         int           // the number of the seek that the player's frames come after
	position, length time.Duration // of the frame on show, or of the seek that is under way
}

type decoded struct {
	media.Frame
	seekNumber int
	err        error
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
	f := &feed{playlist: playlist, frames: make(chan decoded, 2), cancel: cancel, seeks: make(chan seek, 1)}
	a.opening = f
	a.feeds.Go(func() {
		seekNumber := 0
		emit := func(frame media.Frame) error {
			select {
			case f.frames <- decoded{Frame: frame, seekNumber: seekNumber}:
			case s := <-f.seeks:
				seekNumber = s.number
				return media.Seek{To: s.to}
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		if err := a.play(ctx, playlist.Name(), media.Options{Stdin: a.Stdin, Fields: a.Fields}, emit); err != nil {
			select {
			case f.frames <- decoded{err: err}:
			case <-ctx.Done():
			}
		}
	})
}

func (a *app) switchFeed(first decoded) {
	f := a.opening
	a.opening = nil
	if first.err != nil {
		f.cancel()
		a.opening = f.earlier
		if a.feed == nil && a.opening == nil {
			a.fail(first.err)
		} else {
			a.warn(first.err)
		}
		return
	}
	a.feed.stop()
	f.earlier.stop()
	f.moving = first.Moving
	a.feed, a.playlist = f, f.playlist
	a.abandonJobs()
	a.player = pace.Player[media.Frame]{EveryFrame: a.EveryFrame}
	a.governor = pace.NewGovernor(a.models.costs())
	a.receive(first)
}

func (a *app) wantedFrames() <-chan decoded {
	if !a.player.Hungry() && !a.feed.seeking() {
		return nil
	}
	return a.feed.channel()
}

func (a *app) receive(d decoded) {
	if d.err != nil {
		a.feed.length, a.feed.answered = 0, a.feed.asked.number // it has ended, and takes no more seeks
		a.fail(d.err)
		return
	}
	if d.seekNumber != a.feed.answered {
		a.arrive(d.seekNumber)
	} else if a.feed.seeking() && !a.player.Hungry() {
		return
	}
	a.feed.length = d.Length
	for _, note := range d.Notes {
		a.Notify(a.feed.playlist.Title() + ": " + note)
	}
	if len(d.Notes) > 0 {
		a.hud.say(strings.Join(d.Notes, "; "))
	}
	a.player.Add(d.Frame, d.Time, d.Bytes())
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
