//go:build !linux

package video

// Widen does nothing: only Linux can enlarge the buffer of an open pipe.
func Widen(any) {}
