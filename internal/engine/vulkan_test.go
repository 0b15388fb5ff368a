//go:build cgo

package engine

import (
	"image"
	"slices"
	"strings"
	"sync"
	"testing"

	"twofold/internal/pixels/frame"
	"twofold/internal/vulkan/gpu"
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
	if c.made = append(c.made, call); len(c.made)-1 == c.broken {
		return c.result
	}
	return vk.Success
}

// onVulkan returns a machine whose first Vulkan device counts as a real GPU and has only its plainest variant.
func onVulkan(t *testing.T, c *calls) (*machine, *gpu.Driver) {
	t.Helper()
	c.broken = -1
	driver := must(gpu.Load(gpu.Options{Fail: c.fail, Validate: func(message string) { t.Error(message) }}))
	t.Cleanup(driver.Close)
	m := survey(Options{Driver: driver})
	d := m.gpus[0]
	d.Kind, d.Variants = "discrete", d.Variants[len(d.Variants)-1:]
	m.gpus = []Device{d}
	return &m, driver
}

func TestAnyVulkanCallMayFail(t *testing.T) {
	c, s := new(calls), newSample(tiny, frame.RGBA8, image.Pt(64, 48))
	m, driver := onVulkan(t, c)
	idle := driver.Objects()
	life := func(broken int, result vk.Result) (said []string, choice Choice) {
		c.made, c.broken, c.result = nil, broken, result
		e, notices := openOn(t, m, Options{})
		err := s.check(t.Context(), e)
		if e.Close(); err != nil || driver.Objects() != idle {
			t.Fatalf("with %v at call %d of %v: %v, and %d objects leaked", result, broken, c.made, err, driver.Objects()-idle)
		}
		return notices.lines, e.Choice()
	}
	forgetVerdicts(t)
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
		if len(said) > 0 && choice.Device.Index != CPU {
			smaller++
		}
	}
	if !slices.Contains(all, "vkQueueSubmit") || smaller == 0 {
		t.Errorf("of the calls %v, %d led to smaller tiles", all, smaller)
	}
	// The self-check makes the same kinds of call, hundreds of them: one in its raw sums, and one in its frame.
	for _, n := range []int{30, (withCheck - len(all)) / 2} {
		forgetVerdicts(t)
		if _, choice := life(n, vk.DeviceLost); choice.Device.Index != CPU {
			t.Errorf("a device that was lost at call %d of the check stayed in use", n)
		}
		if said, choice := life(-1, vk.Success); choice.Device.Index == CPU {
			t.Errorf("a device that was lost at call %d of the check stays barred: %q", n, said)
		}
	}
}

func TestAWarmStartDoesOnlyWhatTheFrameNeeds(t *testing.T) {
	forgetVerdicts(t)
	c, s := new(calls), newSample(tiny, frame.RGBA8, image.Pt(9, 7))
	m, _ := onVulkan(t, c)
	for range 2 {
		c.made = nil
		g := must(m.group(t.Context(), Options{}, tiny))
		must(0, s.check(t.Context(), g))
		g.Close()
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
	e := must(Open(Options{Device: "0", Kernel: "portable-f32"}))
	defer e.Close()
	for _, tile := range []int{0, 8} {
		task := Task{Model: tiny, Tile: tile, Src: stressFrame(frame.RGBA8, image.Pt(24, 8)), Dst: frame.New(frame.RGBA8, image.Pt(48, 16))}
		frame := func() { must(0, e.Run(t.Context(), task)) }
		for range 20 { // until each slot has met each tile
			frame()
		}
		if n := testing.AllocsPerRun(100, frame); n != 0 {
			t.Errorf("%v allocations a frame with tile %d", n, tile)
		}
	}
}
