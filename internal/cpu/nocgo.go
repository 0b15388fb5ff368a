//go:build !cgo

package cpu

import (
	"fmt"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
)

var errNoCgo = fmt.Errorf("%w: this program was built without cgo", ErrUnavailable)

// Sets returns nothing, since every instruction set needs cgo.
func Sets() []string { return nil }

// New returns ErrUnavailable.
func New(string, *model.Model) (backend.Backend, error) { return nil, errNoCgo }

// Peak returns ErrUnavailable.
func Peak(string) (float64, error) { return 0, errNoCgo }
