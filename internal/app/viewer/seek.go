package viewer

import (
	"time"

	"twofold/internal/app/viewer/media"
	"twofold/internal/app/viewer/overlay"
	"twofold/internal/app/viewer/pace"
)

// seek asks a feed to go on from another time. Seeks are numbered, and a frame bears the number of the last before it.
type seek struct {
	number int
	to     time.Duration
}

// seeking reports whether the frames that a feed gives are still from before the last seek.
func (f *feed) seeking() bool { return f != nil && f.asked.number != f.answered }

// timeline returns where playback is, or is about to be. Its length is zero if the file cannot seek.
func (a *app) timeline() overlay.Timeline {
	if a.feed == nil {
		return overlay.Timeline{}
	}
	return overlay.Timeline{Position: a.feed.position, Length: a.feed.length}
}

func seekBy(step time.Duration) func(*app) {
	return func(a *app) { a.seekTo(a.timeline().Position + step) }
}

func (a *app) seekTo(to time.Duration) {
	const lastStretch = time.Second // a seek beyond the end shows this much of it
	f := a.feed
	if f == nil || f.length == 0 {
		a.hud.say("Only a video file can seek")
		return
	}
	f.position = max(min(to, f.length-lastStretch), 0)
	f.asked = seek{f.asked.number + 1, f.position}
	select {
	case <-f.seeks: // one that has not been taken yet is out of date
	default:
	}
	f.seeks <- f.asked
}

// arrive starts afresh with the first frame after a seek. Paused playback shows that frame and stays paused.
func (a *app) arrive(seekNumber int) {
	paused := a.player.Paused()
	a.feed.answered = seekNumber
	a.abandonJobs()
	a.player = pace.Player[media.Frame]{EveryFrame: a.EveryFrame, Cost: a.player.Cost, Dropped: a.player.Dropped}
	a.player.Pause(paused)
}

// scrub seeks to the time under the pointer.
func (a *app) scrub() {
	share := a.hud.shareOfBar(a.pointer)
	a.seekTo(time.Duration(share * float64(a.timeline().Length)))
}
