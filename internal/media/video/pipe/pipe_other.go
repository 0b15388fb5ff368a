//go:build !linux

package pipe

import "io"

// Widen does nothing: only Linux can enlarge the buffer of an open pipe.
func Widen(any) {}

// Writer returns w, since only Linux has a quicker way to write to a pipe.
func Writer(w io.Writer) (fast io.Writer, release func()) { return w, func() {} }
