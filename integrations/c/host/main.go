// Command host is libtwofold, the C library for frames in host memory, when it is built with -buildmode=c-shared.
// twofold.h is its interface. Each function there is defined in twofold.c, and does its work in its twin here.
package main

/*
#cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter -Werror
#cgo windows LDFLAGS: -static
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	"twofold/integrations/c/host/memory"
	"twofold/rr"
)

func main() {}

// version is set by the release build's linker flags.
var version = "0.0.0"

var versionText = C.CString(version)

//export twofoldGoVersion
func twofoldGoVersion() *C.char { return versionText }

// Contexts and handles arrive as integers: they may be anything, and Go's collector allows only addresses in pointers.

//export twofoldGoCreate
func twofoldGoCreate(options *C.twofold_options, temporal bool, notifyContext C.uintptr_t, handle *C.uintptr_t,
	message *C.char,
) C.twofold_status {
	return report(message, func() error {
		goOptions, err := optionsOf(options, notifyContext)
		if err != nil {
			return err
		}
		upscaler, err := open(goOptions, temporal)
		if err != nil {
			return err
		}
		*handle = C.uintptr_t(upscalers.add(upscaler))
		return nil
	})
}

func open(options rr.Options, temporal bool) (anyUpscaler, error) {
	if temporal {
		return memory.NewSequence(context.Background(), options, canAllocate)
	}
	return memory.New(context.Background(), options, canAllocate)
}

//export twofoldGoDestroy
func twofoldGoDestroy(handle C.uintptr_t, message *C.char) C.twofold_status {
	return report(message, func() error {
		if upscaler, found := upscalers.remove(uintptr(handle)); found {
			upscaler.Close()
		}
		return nil
	})
}

// twofoldGoUpscale takes a single frame if rendered is nil, and else the next one of a sequence.
//
//export twofoldGoUpscale
func twofoldGoUpscale(handle C.uintptr_t, input *C.twofold_frame, rendered *C.twofold_rendered,
	output *C.twofold_frame, message *C.char,
) C.twofold_status {
	return report(message, func() error {
		upscaler, err := upscalers.find(uintptr(handle))
		if err != nil {
			return err
		}
		src, err := pictureOf(input)
		if err != nil {
			return fmt.Errorf("input: %w", err)
		}
		dst, err := pictureOf(output)
		if err != nil {
			return fmt.Errorf("output: %w", err)
		}
		single, isSingle := upscaler.(*memory.Upscaler)
		switch {
		case isSingle && rendered == nil:
			return single.UpscalePicture(context.Background(), dst, src)
		case isSingle:
			return fmt.Errorf("%w: a rendered frame needs an upscaler from twofold_create_sequence", rr.ErrOption)
		case rendered == nil:
			return fmt.Errorf("%w: a sequence takes its frames from twofold_upscale_rendered", rr.ErrOption)
		default:
			rest := renderedOf(rendered, int(input.width)*int(input.height))
			return upscaler.(*memory.Sequence).UpscalePicture(context.Background(), dst, src, rest)
		}
	})
}

//export twofoldGoJitter
func twofoldGoJitter(frame C.uint64_t, x, y *C.float) {
	jitter := rr.Jitter(int(frame))
	*x = C.float(jitter[0])
	*y = C.float(jitter[1])
}

//export twofoldGoListDevices
func twofoldGoListDevices(callback C.twofold_device_callback, callbackContext C.uintptr_t,
	message *C.char,
) C.twofold_status {
	return report(message, func() error {
		if callback == nil {
			return errNoCallback
		}
		devices, err := rr.Devices()
		for _, device := range devices {
			describe(device, "", callback, callbackContext)
		}
		return err
	})
}

//export twofoldGoCurrentDevice
func twofoldGoCurrentDevice(handle C.uintptr_t, callback C.twofold_device_callback, callbackContext C.uintptr_t,
	message *C.char,
) C.twofold_status {
	return report(message, func() error {
		if callback == nil {
			return errNoCallback
		}
		upscaler, err := upscalers.find(uintptr(handle))
		if err != nil {
			return err
		}
		describe(upscaler.Device(), upscaler.Kernel(), callback, callbackContext)
		return nil
	})
}

// canAllocate reports whether the system would give the process that much more memory.
func canAllocate(bytes int) bool {
	block := C.calloc(C.size_t(bytes), 1) // a large block is mapped, and none of its pages is touched
	defer C.free(block)
	return block != nil
}

// describe calls back with the description of a device.
func describe(device rr.Device, kernel string, callback C.twofold_device_callback, callbackContext C.uintptr_t) {
	description := C.twofold_device{
		size:   C.sizeof_twofold_device,
		id:     C.CString(device.ID),
		name:   C.CString(device.Name),
		kind:   C.CString(device.Kind),
		driver: C.CString(device.Driver),
		memory: C.int64_t(device.Memory),
		kernel: C.CString(kernel),
	}
	C.call_with_device(callback, callbackContext, &description)
	for _, text := range []*C.char{
		description.id, description.name, description.kind, description.driver, description.kernel,
	} {
		C.free(unsafe.Pointer(text))
	}
}
