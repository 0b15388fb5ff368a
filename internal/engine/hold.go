package engine

import "twofold/internal/network/backend"

// Hold opens the back end and keeps it open until GiveUp or Close, for a caller that puts objects of its own on the
// device. Meanwhile Run returns the failures that it would have answered with another kernel. Nothing is compiled yet.
func (e *Engine) Hold() (held backend.Backend, err error) {
	for held == nil && err == nil {
		err = e.open()
		e.mu.Lock()
		if e.held = e.session != nil; e.held {
			held = e.session.backend
		}
		e.mu.Unlock()
	}
	return held, err
}

// GiveUp closes the held back end after a failure and moves on to the next choice. It fails if there is none.
func (e *Engine) GiveUp(cause error) error {
	return e.change(func() (string, error) {
		e.held = false
		e.closeSession()
		return e.fallBack(cause)
	})
}
