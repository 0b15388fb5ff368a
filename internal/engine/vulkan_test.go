//go:build cgo

package engine

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/program"
	"twofold/internal/vulkan/staging"
	"twofold/internal/vulkan/vk"
)

// calls lists the Vulkan calls that can fail, and fails one of them.
type calls struct {
	sync.Mutex
	made   []string
	broken int
	result vk.Result
}

func (c *calls) fail(call string) vk.Result {
	c.Lock()
	defer c.Unlock()
	c.made = append(c.made, call)
	if len(c.made)-1 == c.broken {
		return c.result
	}
	return vk.Success
}

// loadDriver gives a driver under validation. Unless it is nil, fail is that of vk.Options.
func loadDriver(t *testing.T, fail func(call string) vk.Result) *program.Driver {
	t.Helper()
	options := vk.Options{Fail: fail, Validate: func(message string) { t.Error(message) }}
	return must(program.Load(program.Options{Options: options}))
}

// onVulkan returns a machine whose first Vulkan device counts as a real GPU and has only its plainest variant.
func onVulkan(t *testing.T, c *calls) (*machine, *program.Driver) {
	t.Helper()
	c.broken = -1
	driver := loadDriver(t, c.fail)
	m := survey(Options{Driver: driver})
	d := m.gpus[0]
	d.Kind = "discrete"
	d.Variants = d.Variants[len(d.Variants)-1:]
	m.gpus = []Device{d}
	return m, driver
}

func TestAnyVulkanCallMayFail(t *testing.T) {
	c, s := new(calls), newSample(tiny, frame.RGBA8, image.Pt(64, 48))
	// life is one process, from loading Vulkan to closing it.
	life := func(broken int, result vk.Result) (said []string, choice Choice) {
		m, driver := onVulkan(t, c)
		c.made = nil
		c.broken = broken
		c.result = result
		e, notices := openOn(t, m, Options{})
		err := s.check(t.Context(), e)
		e.Close()
		driver.Close()
		if leaked := driver.Objects(); err != nil || leaked != 0 {
			t.Fatalf("with %v at call %d of %v: %v, and %d objects leaked", result, broken, c.made, err, leaked)
		}
		return notices.lines, e.Choice()
	}
	forgetFindings(t)
	life(-1, vk.Success)
	withCheck := len(c.made)
	life(-1, vk.Success)
	all, smaller := slices.Clone(c.made), 0
	for n, call := range all {
		result := vk.DeviceLost
		if strings.Contains(call, "Allocate") {
			result = vk.OutOfDeviceMemory
		}
		said, choice := life(n, result)
		if len(said) == 0 && call != "vkGetPipelineCacheData" {
			t.Errorf("%s failed with %v, and nothing was said", call, result)
		}
		if len(said) > 0 && strings.HasSuffix(said[0], "smaller tiles") && !choice.onCPU() {
			smaller++
		}
	}
	if !slices.Contains(all, "vkQueueSubmit") || smaller == 0 {
		t.Errorf("of the calls %v, %d led to smaller tiles", all, smaller)
	}
	// The self-check makes the same kinds of call, hundreds of them: one in its raw sums, and one in its frame.
	for _, n := range []int{30, (withCheck - len(all)) / 2} {
		forgetFindings(t)
		if said, _ := life(n, vk.DeviceLost); len(said) != 1 {
			t.Errorf("a device that was lost at call %d of the check gave the notices %q", n, said)
		}
		if said, choice := life(-1, vk.Success); choice.onCPU() {
			t.Errorf("a device that was lost at call %d of the check stays barred: %q", n, said)
		}
	}
}

func TestAWarmStartDoesOnlyWhatTheFrameNeeds(t *testing.T) {
	forgetFindings(t)
	c, s := new(calls), newSample(tiny, frame.RGBA8, image.Pt(9, 7))
	for range 2 {
		m, driver := onVulkan(t, c)
		c.made = nil
		g := must(m.group(t.Context(), Options{}, tiny))
		must(0, s.check(t.Context(), g))
		g.Close()
		driver.Close()
	}
	count := map[string]int{}
	for _, call := range c.made {
		count[call]++
	}
	if count["vkCreateDevice"] != 1 || count["vkCreateComputePipelines"] != len(tiny.Layers) {
		t.Errorf("the second start made the calls %v", count)
	}
}

func TestVulkanFramesAllocateNothing(t *testing.T) {
	e := must(Open(Options{Device: "0", Kernel: "portable-f32"}, tiny))
	defer e.Close()
	for _, tile := range []int{0, 8} {
		task := Task{
			Tile: tile,
			Src:  selfcheck.StressFrame(frame.RGBA8, image.Pt(24, 8)),
			Dst:  frame.New(frame.RGBA8, image.Pt(48, 16)),
		}
		frame := func() { must(0, e.Run(t.Context(), task)) }
		for range 20 { // until each slot has met each tile
			frame()
		}
		if n := testing.AllocsPerRun(100, frame); n != 0 {
			t.Errorf("%v allocations a frame with tile %d", n, tile)
		}
	}
}

func TestAScreenGetsTheSamePicturesFromItsOwnDeviceAndThroughTheHost(t *testing.T) {
	driver := loadDriver(t, nil)
	defer driver.Close()
	device := must(driver.Device(0))
	scope := device.NewScope()
	defer scope.Close()
	size := image.Pt(22, 10)
	picture := func(size image.Point) staging.Picture {
		buffer := must(scope.Buffer(4*size.X*size.Y, vk.DeviceMemory))
		return staging.Picture{Device: device, Buffer: buffer, Width: size.X}
	}
	show := func(o Options, task Task) (preview, upscaled []byte) {
		o.Driver = driver
		e := must(Open(o, tiny))
		defer e.Close()
		task.Screen = &staging.Screen{Preview: picture(size), Upscaled: picture(size.Mul(2))}
		must(0, e.Run(t.Context(), task))
		read := func(p staging.Picture) []byte {
			return must(vk.Read(t.Context(), device.Device, p.Buffer, 0, p.Buffer.Size))
		}
		return read(task.Screen.Preview), read(task.Screen.Upscaled)
	}
	for i, format := range formats {
		s := newSample(tiny, format, size)
		s.Wrap = i%2 == 1
		wantPreview, want := show(Options{Device: "cpu"}, s.Task)
		if format == frame.RGBA8 && !bytes.Equal(want, s.want) {
			t.Error("the screen does not show the network's bytes")
		}
		s.Tile = 8
		for _, o := range []Options{{Device: "0", Kernel: "portable-f32"}, {Device: "cpu"}} {
			if preview, got := show(o, s.Task); !bytes.Equal(got, want) || !bytes.Equal(preview, wantPreview) {
				t.Errorf("%+v in tiles on %s shows other bytes", format, o.Device)
			}
		}
	}
}
