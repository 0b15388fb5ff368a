// Package canvas keeps the viewer's pictures on the device and composes the window from them.
package canvas

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"twofold/internal/network/plan"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/vk"
)

// workgroup is that of both of the viewer's shaders.
var workgroup = image.Pt(16, 8)

// maxPanels is how many fit in the push constants of compose.comp.
const maxPanels = 6

// Filter says what the left of the split shows.
type Filter int

// The filters. Network means that the shot's Other layer was filled by a second model.
const (
	Network Filter = iota
	Bicubic
	Nearest
)

// Panel is a premultiplied picture over the window. It must not change once it has been drawn.
type Panel struct {
	Image *image.RGBA
	At    image.Point
}

// Scene is what the window shows.
type Scene struct {
	Shot   *Shot       // nil for an empty window
	Size   image.Point // at which the shot is shown at a zoom of 1
	Left   Filter
	Split  int // the first column that shows Ours
	Origin image.Point
	Zoom   float64
	Point  int // pixels a point
	Panels []Panel
}

// Canvas draws scenes, for one goroutine at a time. Its shots may be filled meanwhile.
type Canvas struct {
	device    *program.Device
	swapchain vk.Swapchain
	scope     vk.Scope
	commands  vk.Commands

	enlarge, compose     vk.Pipeline
	enlarging, composing vk.Bindings

	asked, size image.Point // of the window: what the swapchain was asked for, and what it gave
	blueFirst   bool
	window      buffer

	panels, staging buffer
	uploaded        []*image.RGBA
}

// New returns a canvas that draws into a swapchain, and closes it in the end.
func New(device *program.Device, swapchain vk.Swapchain) (*Canvas, error) {
	c := &Canvas{
		device:    device,
		swapchain: swapchain,
		scope:     device.NewScope(),
		window:    newBuffer(device.Device, vk.DeviceMemory),
		panels:    newBuffer(device.Device, vk.DeviceMemory),
		staging:   newBuffer(device.Device, vk.HostMemory),
	}
	var errs [5]error
	c.enlarge, errs[0] = c.scope.Pipeline(kernels.Common(kernels.EnlargeSource), nil, 0)
	c.compose, errs[1] = c.scope.Pipeline(kernels.Common(kernels.ComposeSource), nil, 0)
	c.enlarging, errs[2] = c.scope.Bindings()
	c.composing, errs[3] = c.scope.Bindings()
	c.commands, errs[4] = c.scope.Commands(vk.Compute, 0)
	if err := errors.Join(errs[:]...); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Lost reports whether the canvas's device was lost, so that only a new canvas can draw.
func (c *Canvas) Lost() bool { return c.device.Lost() }

// Draw shows a scene in a window of the given size. It returns false if the window could not take the frame for now,
// being minimised or in the middle of a resize.
func (c *Canvas) Draw(ctx context.Context, size image.Point, scene *Scene) (bool, error) {
	if err := c.resize(size); err != nil || c.size == (image.Point{}) {
		return false, ignoreOutOfDate(err)
	}
	fresh, err := c.stagePanels(scene.Panels)
	if err != nil {
		return false, err
	}
	// Drawing is brief and must end before its shot is reused or freed, so it is not cancelled.
	ctx = context.WithoutCancel(ctx)
	err = vk.Execute(ctx, c.commands, 0, func(r vk.Recorder) {
		if fresh > 0 {
			r.Copy(c.panels.Buffer, c.staging.Buffer, vk.Span{Bytes: fresh})
		}
		c.recordFilter(r, scene)
		r.Barrier()
		c.recordCompose(r, scene)
	})
	if err == nil {
		err = c.swapchain.Present(ctx, c.window.Buffer)
	}
	if errors.Is(err, vk.OutOfDate) {
		c.size = image.Point{}
	}
	return err == nil, ignoreOutOfDate(err)
}

func ignoreOutOfDate(err error) error {
	if errors.Is(err, vk.OutOfDate) || errors.Is(err, vk.ErrHidden) {
		return nil
	}
	return err
}

func (c *Canvas) resize(size image.Point) error {
	if size == c.asked && c.size != (image.Point{}) {
		return nil
	}
	c.asked, c.size = size, image.Point{}
	if size.X <= 0 || size.Y <= 0 {
		return nil
	}
	given, blueFirst, err := c.swapchain.Resize(size)
	if err != nil {
		return err
	}
	c.size, c.blueFirst = given, blueFirst
	return c.window.fit(4 * given.X * given.Y)
}

// stagePanels returns how many bytes must be uploaded: none while the panels only move.
func (c *Canvas) stagePanels(panels []Panel) (int, error) {
	isUploaded := func(p Panel, old *image.RGBA) bool { return p.Image == old }
	if c.panels.Size > 0 && slices.EqualFunc(panels, c.uploaded, isUploaded) {
		return 0, nil
	}
	total := 0
	for _, p := range panels {
		total += len(p.Image.Pix)
	}
	const step = 1 << 20 // so that a growing label does not allocate
	room := total/step*step + step
	if err := errors.Join(c.panels.fit(room), c.staging.fit(room)); err != nil {
		return 0, err
	}
	c.uploaded = c.uploaded[:0]
	rest := c.staging.Bytes
	for _, p := range panels {
		rest = rest[copy(rest, p.Image.Pix):]
		c.uploaded = append(c.uploaded, p.Image)
	}
	return total, nil
}

// recordFilter fills the shot's Other layer, if it is on show and does not hold that filter's picture already.
func (c *Canvas) recordFilter(r vk.Recorder, scene *Scene) {
	s := scene.Shot
	if s == nil || scene.Split == 0 || scene.Left == Network || scene.Left == s.filter {
		return
	}
	s.filter = scene.Left
	c.scope.Rebind(c.enlarging, s.layers[Input].Buffer, s.layers[Other].Buffer)
	var p push
	p.points(s.size)
	p.flag(scene.Left == Bicubic)
	r.Dispatch(c.enlarge, c.enlarging, &p.words, plan.Cover(s.size, workgroup))
}

func (c *Canvas) recordCompose(r vk.Recorder, scene *Scene) {
	left, right, picture := c.panels.Buffer, c.panels.Buffer, image.Point{}
	if s := scene.Shot; s != nil {
		left = s.layers[Other].Buffer
		right = s.layers[Ours].Buffer
		picture = s.size.Mul(2)
	}
	c.scope.Rebind(c.composing, c.window.Buffer, left, right, c.panels.Buffer)
	panels := scene.Panels[:min(len(scene.Panels), maxPanels)]
	var p push
	p.points(c.size, picture, scene.Origin)
	p.floats(footprint(picture.X, scene.Size.X, scene.Zoom), footprint(picture.Y, scene.Size.Y, scene.Zoom))
	p.ints(scene.Split, scene.Point)
	p.flag(c.blueFirst)
	p.ints(len(panels))
	first := 0
	for _, panel := range panels {
		p.ints(panel.At.X&0xffff|panel.At.Y<<16, panel.Image.Rect.Dx()|panel.Image.Rect.Dy()<<16, first)
		first += len(panel.Image.Pix) / 4
	}
	r.Dispatch(c.compose, c.composing, &p.words, plan.Cover(c.size, workgroup))
}

// footprint returns the pixels of a picture under one of the window, along a side that is shown at another length.
func footprint(length, shown int, zoom float64) float64 {
	return float64(length) / float64(max(shown, 1)) / zoom
}

// Close frees the canvas. Its shots must be closed.
func (c *Canvas) Close() {
	c.swapchain.Close()
	for _, scope := range []vk.Scope{c.scope, c.window.scope, c.panels.scope, c.staging.scope} {
		scope.Close()
	}
}

// buffer is a vk.Buffer that grows.
type buffer struct {
	vk.Buffer
	scope vk.Scope
	where vk.Memory
}

func newBuffer(device vk.Device, where vk.Memory) buffer {
	return buffer{scope: device.NewScope(), where: where}
}

// fit may lose the contents.
func (b *buffer) fit(size int) (err error) {
	if size > b.Size {
		b.scope.Close()
		b.Buffer, err = b.scope.Buffer(size, b.where)
	}
	return err
}

// push writes push constants in order.
type push struct {
	words vk.Push
	count int
}

func (p *push) ints(values ...int) {
	for _, v := range values {
		p.words[p.count] = uint32(v)
		p.count++
	}
}

func (p *push) points(values ...image.Point) {
	for _, v := range values {
		p.ints(v.X, v.Y)
	}
}

func (p *push) floats(values ...float64) {
	for _, v := range values {
		p.ints(int(math.Float32bits(float32(v))))
	}
}

func (p *push) flag(on bool) {
	if on {
		p.words[p.count] = 1
	}
	p.count++
}
