package media

import (
	"sync"

	"twofold/internal/network/backend"
	"twofold/rr"
)

// Link is a frame of a temporal recording, whose result builds on those of all frames before it. Playback may drop a
// frame, or show one again, so each link keeps the history that it leaves, and until then the link that it needs.
type Link struct {
	rr.Rendered

	mutex   sync.Mutex
	before  *Link
	start   *backend.History // what the link before has left, once that is known
	history *backend.History // what this one has left
}

// Step runs a temporal model on one frame, and advances the history.
type Step func(frame rr.Rendered, history *backend.History) error

// Run applies step to the link's frame, after any frames before it that have not had their turn.
func (l *Link) Run(step Step) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.run(step)
}

func (l *Link) run(step Step) (err error) {
	if l.before != nil {
		if l.start, err = l.before.left(step); err != nil {
			return err
		}
		l.before = nil // so that old frames can be collected
	}
	history := &backend.History{}
	if l.start != nil {
		history = l.start.Clone()
	}
	if err := step(l.Rendered, history); err != nil {
		return err
	}
	l.history = history
	return nil
}

func (l *Link) left(step Step) (history *backend.History, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.history == nil {
		err = l.run(step)
	}
	return l.history, err
}
