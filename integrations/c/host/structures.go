package main

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"cmp"
	"encoding"
	"fmt"
	"image"
	"unsafe"

	"twofold/integrations/c/host/memory"
	"twofold/internal/media/video/y4m"
	"twofold/internal/network/model"
	"twofold/rr"
)

// optionsOf copies the caller's options.
func optionsOf(given *C.twofold_options, notifyContext C.uintptr_t) (rr.Options, error) {
	options := rr.Options{
		Model:     C.GoString(given.model),
		Device:    C.GoString(given.device),
		Kernel:    C.GoString(given.kernel),
		Tile:      int(given.tile),
		MaxPixels: int64(given.max_pixels),
	}
	if given.model_data != nil {
		if given.model_data_size > model.MaxFileBytes {
			return options, fmt.Errorf("%w: model_data has more than %d bytes", rr.ErrModel, model.MaxFileBytes)
		}
		options.ModelData = C.GoBytes(given.model_data, C.int(given.model_data_size))
	}
	if given.strength != nil {
		options.Strength = new(int(*given.strength))
	}
	if notify := given.notify; notify != nil {
		options.Notify = func(message string) {
			text := C.CString(message)
			defer C.free(unsafe.Pointer(text))
			C.call_notify(notify, notifyContext, text)
		}
	}
	return options, cmp.Or(
		parseWord("source", given.source, &options.Source),
		parseWord("edge", given.edge, &options.Edge),
		parseWord("alpha", given.alpha, &options.Alpha),
	)
}

// parseWord sets an option from its word, unless there is none.
func parseWord(name string, word *C.char, option encoding.TextUnmarshaler) error {
	text := C.GoString(word)
	if text == "" {
		return nil
	}
	if err := option.UnmarshalText([]byte(text)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var formats = map[C.int32_t]*memory.Format{
	C.TWOFOLD_FORMAT_GREY:        memory.Grey,
	C.TWOFOLD_FORMAT_GREY_ALPHA:  memory.GreyAlpha,
	C.TWOFOLD_FORMAT_RGB:         memory.RGB,
	C.TWOFOLD_FORMAT_BGR:         memory.BGR,
	C.TWOFOLD_FORMAT_RGBA:        memory.RGBA,
	C.TWOFOLD_FORMAT_BGRA:        memory.BGRA,
	C.TWOFOLD_FORMAT_RGBX:        memory.RGBX,
	C.TWOFOLD_FORMAT_BGRX:        memory.BGRX,
	C.TWOFOLD_FORMAT_PLANAR_RGB:  memory.PlanarRGB,
	C.TWOFOLD_FORMAT_PLANAR_RGBA: memory.PlanarRGBA,
	C.TWOFOLD_FORMAT_YUV444:      memory.YUV444,
	C.TWOFOLD_FORMAT_YUV422:      memory.YUV422,
	C.TWOFOLD_FORMAT_YUV420:      memory.YUV420,
	C.TWOFOLD_FORMAT_NV12:        memory.NV12,
	C.TWOFOLD_FORMAT_P010:        memory.P010,
}

// pictureOf returns a view of the caller's frame.
func pictureOf(given *C.twofold_frame) (memory.Picture, error) {
	format, known := formats[given.format]
	if !known {
		return memory.Picture{}, fmt.Errorf("%w: %d is not a twofold_format", rr.ErrInvalid, given.format)
	}
	if given.reserved != 0 {
		return memory.Picture{}, fmt.Errorf("%w: reserved must be 0", rr.ErrInvalid)
	}
	description := memory.Description{
		Format: format,
		Depth:  int(given.depth),
		Size:   image.Pt(int(given.width), int(given.height)),
		Starts: given.planes,
	}
	for i, stride := range given.strides {
		description.Strides[i] = int(stride)
	}
	if format.IsYCbCr() {
		if err := readColour(given, &description); err != nil {
			return memory.Picture{}, err
		}
	}
	return description.View()
}

// readColour copies what only a YUV frame has.
func readColour(given *C.twofold_frame, description *memory.Description) error {
	switch given.matrix {
	case C.TWOFOLD_MATRIX_AUTO:
		description.Matrix = y4m.UsualMatrix(description.Size)
	case C.TWOFOLD_MATRIX_BT601:
		description.Matrix = rr.BT601
	case C.TWOFOLD_MATRIX_BT709:
		description.Matrix = rr.BT709
	case C.TWOFOLD_MATRIX_BT2020:
		description.Matrix = rr.BT2020
	default:
		return fmt.Errorf("%w: %d is not a twofold_matrix", rr.ErrInvalid, given.matrix)
	}

	switch given._range {
	case C.TWOFOLD_RANGE_LIMITED, C.TWOFOLD_RANGE_FULL:
		description.FullRange = given._range == C.TWOFOLD_RANGE_FULL
	default:
		return fmt.Errorf("%w: %d is not a twofold_range", rr.ErrInvalid, given._range)
	}

	switch given.siting {
	case C.TWOFOLD_SITING_LEFT:
		description.Siting = rr.SitingLeft
	case C.TWOFOLD_SITING_CENTER:
		description.Siting = rr.SitingCenter
	case C.TWOFOLD_SITING_TOP_LEFT:
		description.Siting = rr.SitingTopLeft
	default:
		return fmt.Errorf("%w: %d is not a twofold_siting", rr.ErrInvalid, given.siting)
	}
	return nil
}

// renderedOf returns a view of all but the colour of the caller's rendered frame.
func renderedOf(given *C.twofold_rendered, pixels int) rr.Rendered {
	return rr.Rendered{
		Motion: unsafe.Slice((*float32)(unsafe.Pointer(given.motion)), 2*pixels),
		Depth:  unsafe.Slice((*float32)(unsafe.Pointer(given.depth)), pixels),
		Jitter: [2]float32{float32(given.jitter[0]), float32(given.jitter[1])},
		Reset:  given.reset != 0,
		Debug:  given.debug != 0,
	}
}
