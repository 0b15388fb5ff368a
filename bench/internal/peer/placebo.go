//go:build placebo

package peer

/*
#cgo LDFLAGS: -lplacebo
#include <stdlib.h>
#include "placebo.h"
*/
import "C"

import (
	"errors"
	"image"
	"regexp"
	"sync"
	"time"
	"unsafe"
)

type shader struct {
	mutex sync.Mutex
	state *C.struct_peer
	// ycbcr is set for a shader that hooks luma, which an RGB picture would never trigger.
	ycbcr bool
}

var lumaHook = regexp.MustCompile(`(?m)^//!HOOK\s+LUMA\b`)

func open(source, device string) (Shader, error) {
	cSource, cDevice := C.CString(source), C.CString(device)
	defer C.free(unsafe.Pointer(cSource))
	defer C.free(unsafe.Pointer(cDevice))
	s := &shader{state: (*C.struct_peer)(C.calloc(1, C.sizeof_struct_peer)), ycbcr: lumaHook.MatchString(source)}
	s.state.pass_name = C.CString(passName)
	if err := failure(C.peer_open(s.state, cSource, cDevice)); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}

func (s *shader) Upscale(src *image.NRGBA) (*image.NRGBA, error) {
	planes := s.planes(src)
	dst := image.NewNRGBA(image.Rectangle{Max: src.Rect.Size().Mul(2)})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	width, height := C.int(src.Rect.Dx()), C.int(src.Rect.Dy())
	in, out := (*C.float)(&planes[0]), unsafe.Pointer(&dst.Pix[0])
	message := C.peer_upscale(s.state, in, width, height, C.bool(s.ycbcr), out)
	return dst, failure(message)
}

func (s *shader) Repeat() (time.Duration, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := failure(C.peer_render(s.state))
	return time.Duration(s.state.nanoseconds), err
}

func (s *shader) Close() {
	C.peer_close(s.state)
	C.free(unsafe.Pointer(s.state.pass_name))
	C.free(unsafe.Pointer(s.state))
}

// planes returns a picture as three planes from 0 to 1: R, G and B, or full-range BT.601 YCbCr.
func (s *shader) planes(src *image.NRGBA) []float32 {
	w, h := src.Rect.Dx(), src.Rect.Dy()
	planes := make([]float32, 3*w*h)
	for i := range w * h {
		p := src.Pix[i/w*src.Stride+i%w*4:]
		a, b, c := float32(p[0]), float32(p[1]), float32(p[2])
		if s.ycbcr {
			y := 0.299*a + 0.587*b + 0.114*c
			a, b, c = y, 128+(c-y)/1.772, 128+(a-y)/1.402
		}
		planes[i], planes[w*h+i], planes[2*w*h+i] = a/255, b/255, c/255
	}
	return planes
}
