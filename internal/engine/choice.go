package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/network/model"
)

// Choice is a variant on a device.
type Choice struct {
	Device  Device
	Variant Variant
}

func (c Choice) String() string { return c.Variant.Name + " on " + c.Device.Name }

func (c Choice) onCPU() bool { return c.Device.Index == CPU }

func (c Choice) sharesDevice(other Choice) bool { return c.Device.Index == other.Device.Index }

func isAuto(name string) bool { return name == "" || name == "auto" }

func (v Variant) isCalled(name string) bool { return v.Kernel == name || v.Name == name }

// choices lists what the options allow for a model, the likeliest to be quick first. The list is what fallback walks,
// so whatever the user named is in every entry. The notice, unless empty, explains why no GPU is among them.
func (m *machine) choices(o Options, network *model.Model) (choices []Choice, notice string, err error) {
	if !isAuto(o.Kernel) && !slices.Contains(m.kernels, o.Kernel) {
		known := strings.Join(slices.Compact(slices.Sorted(slices.Values(m.kernels))), ", ")
		return nil, "", fmt.Errorf("%w: kernel %q is not one of auto, %s", ErrOption, o.Kernel, known)
	}
	devices, err := m.devicesFor(o.Device)
	if err != nil {
		return nil, "", err
	}
	choices = choicesOn(devices, o.Kernel, network)
	switch {
	case len(choices) == 0 && len(devices) == 1 && isAuto(o.Device):
		return nil, "", fmt.Errorf("%w: kernel %s needs a GPU: %s", ErrUnavailable, o.Kernel, m.whyNoGPU())
	case len(choices) == 0:
		kernel := cmp.Or(o.Kernel, "auto")
		return nil, "", fmt.Errorf("%w: %s cannot run kernel %s", ErrUnavailable, devices[0].Name, kernel)
	case isAuto(o.Device) && isAuto(o.Kernel) && choices[0].onCPU():
		notice = m.whyNoGPU() + "; using the CPU"
	}
	return choices, notice, nil
}

// choicesOn lists the variants of a kernel on some devices. One that cannot run the model's format, and would hand it
// over to another variant, is left out unless nothing else on its device has that name.
func choicesOn(devices []Device, kernel string, network *model.Model) (choices []Choice) {
	for _, d := range devices {
		var own, handingOver []Choice
		for _, v := range d.Variants {
			switch {
			case !isAuto(kernel) && !v.isCalled(kernel):
			case v.For(network.Format).Name == v.Name:
				own = append(own, Choice{d, v})
			default:
				handingOver = append(handingOver, Choice{d, v})
			}
		}
		if len(own) == 0 {
			own = handingOver
		}
		choices = append(choices, own...)
	}
	return choices
}

// everyChoice is choices for the self-check, which also covers software devices, and every device of a list.
func (m *machine) everyChoice(o Options, network *model.Model) ([]Choice, error) {
	if isAuto(o.Device) {
		if all := choicesOn(append(slices.Clone(m.gpus), m.cpu), o.Kernel, network); len(all) > 0 {
			return all, nil
		}
	}
	var all []Choice
	for _, one := range m.split(o, network) {
		choices, _, err := m.choices(one, network)
		if err != nil {
			return nil, err
		}
		all = append(all, choices...)
	}
	return all, nil
}

func (m *machine) devicesFor(name string) ([]Device, error) {
	if isAuto(name) {
		return append(m.hardware(), m.cpu), nil
	}
	if name == "cpu" {
		return []Device{m.cpu}, nil
	}
	matches := func(d Device) bool { return strings.Contains(strings.ToLower(d.Name), strings.ToLower(name)) }
	if number, err := strconv.Atoi(name); err == nil {
		matches = func(d Device) bool { return d.Index == number }
	}
	for _, d := range ranked(m.gpus) {
		if matches(d) {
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

// split turns options with a list of devices, or with "all", into options for one device each.
func (m *machine) split(o Options, network *model.Model) (each []Options) {
	names := []string{o.Device}
	if deviceList.MatchString(o.Device) {
		names = strings.Split(strings.ReplaceAll(o.Device, " ", ""), ",")
	}
	if o.Device == "all" {
		names = nil
		for _, c := range choicesOn(m.hardware(), o.Kernel, network) {
			names = append(names, c.Device.ID())
		}
		names = slices.Compact(names)
	}
	if len(names) == 0 {
		names = []string{"auto"}
	}
	for _, name := range names {
		o.Device = name
		each = append(each, o)
	}
	return each
}
