package vk

// #cgo linux LDFLAGS: -ldl
// #include <stdlib.h>
// #include "instance.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync/atomic"
	"unsafe"
)

type instance struct {
	api       *C.TfApi
	fail      func(call string) Result
	receiver  cgo.Handle // of Options.Validate
	messenger C.uint64_t
	surface   C.uint64_t
	physicals []*physical
	objects   atomic.Int64

	// hasHungDevice keeps the instance alive too. To destroy it would unload the driver under that device's threads.
	hasHungDevice atomic.Bool
}

// Load opens the machine's Vulkan loader and finds its devices. There is at least one, or the error is ErrNoLoader,
// ErrNoDriver or that of a failed call.
func Load(options Options) (Instance, error) {
	switch runtime.GOOS {
	case "windows":
		return load("vulkan-1.dll", options)
	case "darwin":
		return load("libvulkan.1.dylib", options)
	default:
		return load("libvulkan.so.1", options)
	}
}

func load(library string, options Options) (Instance, error) {
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	loader := C.tf_open_loader(name)
	if loader == nil {
		return nil, fmt.Errorf("%w: cannot open %s", ErrNoLoader, library)
	}
	in := &instance{api: new(C.TfApi), fail: options.Fail}
	err := in.create(loader, options)
	if err == nil {
		err = in.findDevices()
	}
	if err == nil && options.Surface != nil {
		err = in.createSurface(options.Surface)
	}
	if err == nil {
		return in, nil
	}
	in.Close()
	// The loader gives the second result when it has drivers but none of them finds its hardware.
	if errors.Is(err, IncompatibleDriver) || errors.Is(err, InitializationFailed) {
		err = fmt.Errorf("%w: %w", ErrNoDriver, err)
	}
	return nil, err
}

// portabilityEnumeration makes the loader list drivers that implement only a part of Vulkan, such as MoltenVK.
const portabilityEnumeration = "VK_KHR_portability_enumeration"

func (in *instance) create(loader C.TfGetProc, options Options) error {
	offered, err := enumerate(in, "vkEnumerateInstanceExtensionProperties",
		func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
			return C.tf_instance_extensions(in.api, loader, n, out)
		})
	if err != nil {
		return err
	}
	extensions := extensionList(options.Extensions...)
	var flags C.uint32_t
	if extensionSet(offered)[portabilityEnumeration] {
		extensions = append(extensions, extensionList(portabilityEnumeration)...)
		flags = C.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
	}
	if options.Validate != nil {
		in.receiver = cgo.NewHandle(options.Validate)
		// Debian 12's layer is too old for VK_EXT_layer_settings.
		extensions = append(extensions, extensionList("VK_EXT_debug_utils", "VK_EXT_validation_features")...)
	}
	if len(extensions) > C.TF_MAX_NAMES {
		return fmt.Errorf("%d instance extensions are too many", len(extensions))
	}
	err = in.call("vkCreateInstance", func() C.VkResult {
		return C.tf_create_instance(in.api, loader, C.uint32_t(Version13), flags,
			unsafe.SliceData(extensions), C.uint32_t(len(extensions)), C.uintptr_t(in.receiver))
	})
	if err != nil {
		in.api.instance = nil
		return err
	}
	in.objects.Add(1)
	if options.Validate == nil {
		return nil
	}
	return in.call("vkCreateDebugUtilsMessengerEXT", func() C.VkResult {
		return C.tf_create_messenger(in.api, C.uintptr_t(in.receiver), &in.messenger)
	})
}

func (in *instance) findDevices() error {
	handles, err := enumerate(in, "vkEnumeratePhysicalDevices",
		func(n *C.uint32_t, out *C.VkPhysicalDevice) C.VkResult { return C.tf_physical_devices(in.api, n, out) })
	if err != nil {
		return err
	}
	// One device that cannot describe itself must not hide the others.
	cause := fmt.Errorf("%w: no device is installed", ErrNoDriver)
	for _, handle := range handles {
		if p, err := describe(in, handle); err != nil {
			cause = err
		} else {
			in.physicals = append(in.physicals, p)
		}
	}
	if len(in.physicals) == 0 {
		return cause
	}
	return nil
}

func (in *instance) Adapters() []Adapter {
	adapters := make([]Adapter, len(in.physicals))
	for i, p := range in.physicals {
		adapters[i] = p.Adapter
	}
	return adapters
}

func (in *instance) Objects() int { return int(in.objects.Load()) }

func (in *instance) Close() {
	if in.hasHungDevice.Load() {
		return
	}
	in.destroySurface()
	if in.messenger != 0 {
		C.tf_destroy_messenger(in.api, in.messenger)
	}
	if in.api.instance != nil {
		in.objects.Add(-1)
		if !in.keepDriversLoaded() {
			C.tf_destroy_instance(in.api)
			in.api.instance = nil
		}
	}
	if in.receiver != 0 {
		in.receiver.Delete()
	}
}

var anInstanceIsKept atomic.Bool

// keepDriversLoaded reports whether this is the one instance that the process never destroys. The loader unloads the
// drivers with the last instance, and NVIDIA's no longer loads after some twenty such turns. An instance with the
// validation layer is never kept, since that reports leaks as the instance goes.
func (in *instance) keepDriversLoaded() bool {
	return in.receiver == 0 && len(in.physicals) > 0 && anInstanceIsKept.CompareAndSwap(false, true)
}

// call is the one place that every Vulkan call with a result passes.
func (in *instance) call(name string, do func() C.VkResult) error {
	result := Success
	if in.fail != nil {
		result = in.fail(name)
	}
	if result == Success {
		result = Result(do())
	}
	if result != Success {
		return fmt.Errorf("%s: %w", name, result)
	}
	return nil
}

// enumerate makes the two calls of a Vulkan listing: one for the count and one for the items.
func enumerate[T any](in *instance, name string, list func(count *C.uint32_t, out *T) C.VkResult) ([]T, error) {
	var count C.uint32_t
	if err := in.call(name, func() C.VkResult { return list(&count, nil) }); err != nil || count == 0 {
		return nil, err
	}
	items := make([]T, count)
	if err := in.call(name, func() C.VkResult { return list(&count, &items[0]) }); err != nil {
		return nil, err
	}
	return items[:count], nil
}

// extensionList gives names as a flat array, which holds no pointers.
func extensionList(names ...string) []C.VkExtensionProperties {
	list := make([]C.VkExtensionProperties, len(names))
	for i, name := range names {
		field := &list[i].extensionName
		copy(unsafe.Slice((*byte)(unsafe.Pointer(field)), len(field)-1), name)
	}
	return list
}

func extensionSet(list []C.VkExtensionProperties) map[string]bool {
	set := map[string]bool{}
	for i := range list {
		set[C.GoString(&list[i].extensionName[0])] = true
	}
	return set
}
