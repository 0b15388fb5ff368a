package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
	"twofold/internal/vulkan/vk"
)

var (
	portable = []Variant{known("portable-f32")}
	matrices = []Variant{known("coopmat-f16"), known("fp8"), known("portable-f32")}

	software = Device{Name: "llvmpipe (LLVM 21, 256 bits)", Kind: "software", Memory: 64 << 30, Variants: portable}
	builtIn  = Device{Name: "Laptop Graphics", Kind: "integrated", Memory: 32 << 30, Variants: portable}
	card     = Device{Name: "Big Card", Kind: "discrete", Memory: 8 << 30, Variants: matrices}
)

func TestTheDiscreteDeviceWinsInAnyOrder(t *testing.T) {
	smallCard := Device{Name: "Small Card", Kind: "discrete", Memory: 2 << 30, Variants: portable}
	devices := []Device{software, builtIn, smallCard, card}
	for range 2 {
		for range devices {
			devices = append(devices[1:], devices[0])
			choices, notice, err := machineOf(devices...).choices(Options{}, tiny)
			var order []string
			for _, c := range choices {
				order = append(order, c.Device.Name)
			}
			want := []string{card.Name, smallCard.Name, builtIn.Name, cpuDevice().Name}
			if order = slices.Compact(order); !slices.Equal(order, want) || notice != "" || err != nil {
				t.Errorf("got %q, %q, %v", order, notice, err)
			}
		}
		slices.Reverse(devices)
	}
}

func TestWhatIsNamedIsInEveryChoice(t *testing.T) {
	m := machineOf(software, builtIn, card)
	for _, c := range []struct{ device, kernel, want string }{
		{"0", "", "0:portable"},
		{"2", "auto", "2:coopmat 2:fp8 2:portable"},
		{"LAPTOP", "", "1:portable"},
		{"llvmpipe (LLVM 21, 256", "", "0:portable"},
		{"auto", "portable", "2:portable 1:portable"},
		{"", "fp8", "2:fp8"},
		{"", "coopmat-f16", "2:coopmat"},
		{"", "reference", "cpu:reference"},
	} {
		choices, notice, err := m.choices(Options{Device: c.device, Kernel: c.kernel}, tiny)
		if got := strings.Join(names(choices), " "); got != c.want || notice != "" || err != nil {
			t.Errorf("%+v: got %q, %q, %v", c, got, notice, err)
		}
	}
}

func TestImpossibleWishesAreErrors(t *testing.T) {
	for _, c := range []struct {
		machine        *machine
		device, kernel string
		kind           error
		message        string
	}{
		{machineOf(builtIn, card), "2", "", ErrUnavailable, `"2" is not one of 0 (Laptop Graphics), 1 (Big Card), cpu`},
		{machineOf(card), "radeon", "", ErrUnavailable, "radeon"},
		{machineOf(card), "", "tensor", ErrOption, "coopmat, "},
		{machineOf(card), "cpu", "portable", ErrUnavailable, "cannot run kernel portable"},
		{machineOf(card), "0", "reference", ErrUnavailable, "Big Card cannot run"},
		{machineOf(builtIn), "", "coopmat", ErrUnavailable, "Laptop Graphics cannot run kernel coopmat"},
		{machineOf(software), "", "portable", ErrUnavailable, "needs a GPU: Vulkan lists no hardware GPU"},
	} {
		_, _, err := c.machine.choices(Options{Device: c.device, Kernel: c.kernel}, tiny)
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%q with %q: got %v, want %q", c.device, c.kernel, err, c.message)
		}
	}
}

func TestOneLineSaysWhyTheCPUIsUsed(t *testing.T) {
	bare := machineOf()
	bare.missing = vk.ErrNoDriver
	for want, m := range map[string]*machine{
		"no Vulkan driver":                     bare,
		"Vulkan lists no hardware GPU":         machineOf(software),
		"Old Card lacks what the kernels need": machineOf(Device{Name: "Old Card", Kind: "discrete"}),
	} {
		e, said := openOn(t, m, Options{})
		if !e.Choice().onCPU() || !slices.Equal(said.lines, []string{want + "; using the CPU"}) {
			t.Errorf("%v, after %q", e.Choice(), said.lines)
		}
		if _, said := openOn(t, m, Options{Device: "cpu"}); said.lines != nil {
			t.Errorf("asked for the CPU, it said %q", said.lines)
		}
	}
}

func TestListsOfDevices(t *testing.T) {
	m := machineOf(software, builtIn, card)
	for _, c := range []struct{ device, kernel, want string }{
		{"all", "", "[2 1]"},
		{"all", "coopmat", "[2]"},
		{"all", "reference", "[auto]"},
		{"0, 2,cpu", "", "[0 2 cpu]"},
		{"LLVM 21, 256", "", "[LLVM 21, 256]"},
	} {
		var devices []string
		for _, o := range m.split(Options{Device: c.device, Kernel: c.kernel}, tiny) {
			devices = append(devices, o.Device)
		}
		if got := fmt.Sprint(devices); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func known(name string) Variant { return Variant{Variant: kernels.Named(name)} }

func TestAModelOfFormat1GetsIntegerVariantsOnlyByName(t *testing.T) {
	m := machineOf(Device{Variants: []Variant{known("coopmat-int8"), known("portable-dot"), known("portable-f16")}})
	for kernel, want := range map[string]string{
		"auto":         "portable-f16",
		"portable":     "portable-f16",
		"portable-dot": "portable-dot",
		"coopmat":      "coopmat-int8",
	} {
		choices, _, err := m.choices(Options{Device: "0", Kernel: kernel}, model.RandomIn(exact.Format1, 1, 1, ""))
		if err != nil || len(choices) != 1 || choices[0].Variant.Name != want {
			t.Errorf("%s gives %v and %v", kernel, choices, err)
		}
	}
}
