package main

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"twofold/rr"
)

var (
	errNoCallback = fmt.Errorf("%w: the callback is NULL", rr.ErrOption)
	errInternal   = errors.New("a fault in Twofold")
)

// statuses gives the code of each kind of error. Whatever else goes wrong comes from the Vulkan driver.
var statuses = []struct {
	kind   error
	status C.twofold_status
}{
	{rr.ErrModel, C.TWOFOLD_ERROR_MODEL},
	{errInternal, C.TWOFOLD_ERROR_INTERNAL},
	{rr.ErrOption, C.TWOFOLD_ERROR_ARGUMENT},
	{rr.ErrInvalid, C.TWOFOLD_ERROR_FRAME},
	{rr.ErrTooLarge, C.TWOFOLD_ERROR_TOO_LARGE},
	{rr.ErrUnavailable, C.TWOFOLD_ERROR_UNAVAILABLE},
	{rr.ErrOutOfMemory, C.TWOFOLD_ERROR_OUT_OF_MEMORY},
	{rr.ErrClosed, C.TWOFOLD_ERROR_DESTROYED},
}

// report does the work of a call, and turns its error into a status and a message.
func report(message *C.char, work func() error) C.twofold_status {
	err := withoutPanic(work)
	if err == nil {
		setMessage(message, "") // a callback may have made a call that failed
		return C.TWOFOLD_OK
	}
	setMessage(message, err.Error())
	for _, known := range statuses {
		if errors.Is(err, known.kind) {
			return known.status
		}
	}
	return C.TWOFOLD_ERROR_DEVICE
}

func withoutPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errInternal, cause)
		}
	}()
	return work()
}

// setMessage stores text as one line of valid UTF-8. A long text loses its middle, since the cause comes last.
func setMessage(message *C.char, text string) {
	const gap = " ... "
	const half = (C.MESSAGE_BYTES - 1 - len(gap)) / 2
	if len(text) >= C.MESSAGE_BYTES {
		text = text[:half] + gap + text[len(text)-half:]
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\n", " "), "?")
	copy(unsafe.Slice((*byte)(unsafe.Pointer(message)), C.MESSAGE_BYTES), text+"\x00")
}
