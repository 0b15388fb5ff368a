package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Choice is a variant on a device.
type Choice struct {
	Device  Device
	Variant Variant
}

func (c Choice) String() string { return c.Variant.Name + " on " + c.Device.Name }

func isAuto(name string) bool { return name == "" || name == "auto" }

// choices lists what the options allow, best first. The list is what fallback walks, so whatever the user named is
// in every entry. The notice, unless empty, explains why no GPU is among them.
func (m *machine) choices(device, kernel string) (choices []Choice, notice string, err error) {
	if !isAuto(kernel) && !slices.Contains(m.kernels, kernel) {
		known := slices.Compact(slices.Sorted(slices.Values(m.kernels)))
		return nil, "", fmt.Errorf("%w: kernel %q is not one of auto, %s", ErrOption, kernel, strings.Join(known, ", "))
	}
	devices, err := m.devicesFor(device)
	if err != nil {
		return nil, "", err
	}
	for _, d := range devices {
		for _, v := range variantsFor(d, kernel) {
			choices = append(choices, Choice{d, v})
		}
	}
	switch {
	case len(choices) == 0 && len(devices) == 1 && isAuto(device):
		return nil, "", fmt.Errorf("%w: kernel %s needs a GPU: %s", ErrUnavailable, kernel, m.whyNoGPU())
	case len(choices) == 0:
		return nil, "", fmt.Errorf("%w: %s cannot run kernel %s", ErrUnavailable, devices[0].Name, cmp.Or(kernel, "auto"))
	case isAuto(device) && isAuto(kernel) && choices[0].Device.Index == CPU:
		notice = m.whyNoGPU() + "; using the CPU"
	}
	return choices, notice, nil
}

func variantsFor(d Device, kernel string) []Variant {
	return slices.DeleteFunc(slices.Clone(d.Variants), func(v Variant) bool {
		if isAuto(kernel) {
			return v.OptIn
		}
		return v.Kernel != kernel && v.Name != kernel
	})
}

func (m *machine) devicesFor(name string) ([]Device, error) {
	if isAuto(name) {
		return append(m.hardware(), m.cpu), nil
	}
	if name == "cpu" {
		return []Device{m.cpu}, nil
	}
	number, err := strconv.Atoi(name)
	for _, d := range ranked(m.gpus) {
		if err == nil && d.Index == number || err != nil && strings.Contains(strings.ToLower(d.Name), strings.ToLower(name)) {
			return []Device{d}, nil
		}
	}
	if m.missing != nil {
		return nil, fmt.Errorf("%w: no device %q: %w", ErrUnavailable, name, m.missing)
	}
	var known strings.Builder
	for _, d := range m.gpus {
		fmt.Fprintf(&known, "%d (%s), ", d.Index, d.Name)
	}
	return nil, fmt.Errorf("%w: device %q is not one of %scpu", ErrUnavailable, name, &known)
}

// hardware returns the real GPUs, best first. A software device is far slower than our own CPU kernel.
func (m *machine) hardware() []Device {
	return slices.DeleteFunc(ranked(m.gpus), func(d Device) bool { return d.Kind == "software" })
}

func ranked(devices []Device) []Device {
	order := []string{"discrete", "integrated", "virtual", "other", "software"}
	return slices.SortedStableFunc(slices.Values(devices), func(a, b Device) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), cmp.Compare(b.Memory, a.Memory))
	})
}

func (m *machine) whyNoGPU() string {
	switch hardware := m.hardware(); {
	case m.missing != nil:
		return m.missing.Error()
	case len(hardware) > 0:
		return hardware[0].Name + " lacks what the kernels need"
	default:
		return "Vulkan lists no hardware GPU"
	}
}

// deviceList does not match a device's name, which may itself hold a comma.
var deviceList = regexp.MustCompile(`^ *(\d+|cpu)( *, *(\d+|cpu))+ *$`)

// split turns a list of devices, or "all", into names of one device each.
func (m *machine) split(device, kernel string) []string {
	if deviceList.MatchString(device) {
		return strings.Split(strings.ReplaceAll(device, " ", ""), ",")
	}
	if device != "all" {
		return []string{device}
	}
	var names []string
	for _, d := range m.hardware() {
		if len(variantsFor(d, kernel)) > 0 {
			names = append(names, d.ID())
		}
	}
	if len(names) == 0 {
		return []string{"auto"}
	}
	return names
}
