package viewer

import (
	"errors"
	"slices"

	"twofold/internal/app/viewer/canvas"
	"twofold/internal/engine"
	"twofold/internal/vulkan/gpu"
	"twofold/internal/vulkan/kernels"
)

// stage is the kernel in use and the canvas that shows its results. It is replaced when that kernel fails.
type stage struct {
	engine *engine.Engine
	choice engine.Choice
	canvas *canvas.Canvas
	screen *gpu.Backend // whose device the canvas is on
	direct bool         // the network runs there too, so its results need not pass through the host
	speeds speeds
}

// openStage compiles none of the network, so that the window has something to show meanwhile.
func openStage(e *engine.Engine, driver *gpu.Driver, window Window) (*stage, error) {
	held, err := e.Hold()
	if err != nil {
		return nil, err
	}
	s, devices := &stage{engine: e, choice: e.Choice()}, driver.Devices()
	index := s.choice.Device.Index
	if s.screen, s.direct = held.(*gpu.Backend); !s.direct || !window.Shows(devices[index]) {
		if index = slices.IndexFunc(devices, window.Shows); index < 0 {
			return nil, errors.New("no Vulkan device can draw in this window")
		}
		variants := kernels.Variants() // the last runs on every device
		if s.screen, err = driver.Open(index, variants[len(variants)-1]); err != nil {
			return nil, err
		}
		s.direct = false
	}
	device := s.screen.Device()
	if s.canvas, err = canvas.New(device, devices[index].MaxBuffer, window.Swapchain(device)); err != nil {
		s.closeScreen()
		return nil, err
	}
	return s, nil
}

func (s *stage) release() {
	s.canvas.Close()
	s.closeScreen()
}

func (s *stage) closeScreen() {
	if !s.direct {
		s.screen.Close()
	}
}
