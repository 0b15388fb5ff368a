package vk

// #include "instance.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// physical is an Adapter with what it takes to open it.
type physical struct {
	Adapter
	instance   *instance
	handle     C.VkPhysicalDevice
	extensions map[string]bool
	families   families
	memory     C.VkPhysicalDeviceMemoryProperties
	tick       float64 // nanoseconds a timestamp step

	choosesLanes bool     // a pipeline may require a subgroup size
	enable       requests // all that Open enables unasked
}

func describe(in *instance, handle C.VkPhysicalDevice) (*physical, error) {
	p := &physical{instance: in, handle: handle}
	p.readCore()
	p.readFamilies()
	if p.Version < Version11 || p.computeFamily() < 0 {
		return nil, fmt.Errorf("%w: %s lacks Vulkan 1.1 or a compute queue", ErrNoDriver, p.Name)
	}
	extensions, err := enumerate(in, "vkEnumerateDeviceExtensionProperties",
		func(n *C.uint32_t, out *C.VkExtensionProperties) C.VkResult {
			return C.tf_extensions(in.api, handle, n, out)
		})
	if err != nil {
		return nil, err
	}
	p.extensions = extensionSet(extensions)
	p.require(&p.enable, portabilitySubset) // Vulkan demands this of a device that lists it
	p.readIdentity()
	p.readMemory()
	p.readSubgroups()
	p.readArithmetic()
	return p, p.readMatrices()
}

func (p *physical) readCore() {
	var core C.VkPhysicalDeviceProperties
	C.tf_core_properties(p.instance.api, p.handle, &core)
	p.Name = C.GoString(&core.deviceName[0])
	p.Vendor = Vendor(core.vendorID)
	p.Kind = Kind(core.deviceType)
	p.Driver = fmt.Sprintf("version %#x", uint32(core.driverVersion))
	p.Version = min(Version(core.apiVersion), Version13)
	p.CacheUUID = *(*[16]byte)(unsafe.Pointer(&core.pipelineCacheUUID))
	p.MaxBuffer = int64(core.limits.maxStorageBufferRange)
	p.SharedMemory = int(core.limits.maxComputeSharedMemorySize)
	p.tick = float64(core.limits.timestampPeriod)
}

func (p *physical) readIdentity() {
	id := C.VkPhysicalDeviceIDProperties{sType: C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES}
	p.properties(unsafe.Pointer(&id))
	p.UUID = *(*[16]byte)(unsafe.Pointer(&id.deviceUUID))
	if p.has(driverProperties) {
		driver := C.VkPhysicalDeviceDriverProperties{sType: C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES}
		p.properties(unsafe.Pointer(&driver))
		p.Driver = strings.TrimSpace(C.GoString(&driver.driverName[0]) + " " + C.GoString(&driver.driverInfo[0]))
	}
}

func (p *physical) readMemory() {
	var memory C.VkPhysicalDeviceMemoryProperties
	C.tf_memory(p.instance.api, p.handle, &memory)
	p.memory = memory
	for _, heap := range memory.memoryHeaps[:memory.memoryHeapCount] {
		if heap.flags&C.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT != 0 {
			p.Memory = max(p.Memory, int64(heap.size))
		}
	}
	limits := C.VkPhysicalDeviceMaintenance3Properties{
		sType: C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
	}
	p.properties(unsafe.Pointer(&limits))
	p.MaxBuffer = int64(min(uint64(p.MaxBuffer), uint64(limits.maxMemoryAllocationSize)))
}

func (p *physical) properties(out unsafe.Pointer) { C.tf_properties(p.instance.api, p.handle, out) }

// memoryType returns the best of the allowed types. Vulkan guarantees a buffer one with the last flags of each list.
func (p *physical) memoryType(allowed C.uint32_t, where Memory) C.uint32_t {
	const mapped = C.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | C.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
	wishes := []C.uint32_t{C.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT}
	if where == HostMemory {
		wishes = []C.uint32_t{mapped | C.VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mapped}
	}
	for _, wish := range wishes {
		for i := range p.memory.memoryTypeCount {
			if allowed>>i&1 != 0 && p.memory.memoryTypes[i].propertyFlags&wish == wish {
				return i
			}
		}
	}
	return 0
}
