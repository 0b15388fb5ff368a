package vk

// #include "instance.h"
// #include "device.h"
import "C"

import "unsafe"

// extension is a device extension, and the version from which Vulkan includes it, if any.
type extension struct {
	name string
	core Version
}

var (
	driverProperties  = extension{"VK_KHR_driver_properties", Version12}
	floatControls     = extension{"VK_KHR_shader_float_controls", Version12}
	float16Int8       = extension{"VK_KHR_shader_float16_int8", Version12}
	storage16         = extension{"VK_KHR_16bit_storage", Version11}
	storage8          = extension{"VK_KHR_8bit_storage", Version12}
	memoryModel       = extension{"VK_KHR_vulkan_memory_model", Version12}
	subgroupTypes     = extension{"VK_KHR_shader_subgroup_extended_types", Version12}
	subgroupControl   = extension{"VK_EXT_subgroup_size_control", Version13}
	maintenance4      = extension{"VK_KHR_maintenance4", Version13}
	matrix            = extension{name: "VK_KHR_cooperative_matrix"}
	dotProducts       = extension{"VK_KHR_shader_integer_dot_product", Version13}
	portabilitySubset = extension{name: "VK_KHR_portability_subset"}
	float8            = extension{name: "VK_EXT_shader_float8"}
	executables       = extension{name: "VK_KHR_pipeline_executable_properties"}
)

// requests is what vkCreateDevice is asked to enable.
type requests struct {
	core       C.VkPhysicalDeviceFeatures
	features   []C.TfFeature
	extensions []string
}

func (p *physical) includes(e extension) bool { return e.core != 0 && p.Version >= e.core }

func (p *physical) has(e extension) bool { return p.includes(e) || p.extensions[e.name] }

// require adds an extension to r, and reports whether the device has it.
func (p *physical) require(r *requests, e extension) bool {
	if p.has(e) && !p.includes(e) {
		r.extensions = append(r.extensions, e.name)
	}
	return p.has(e)
}

// feature adds an extension and all that the device has of its feature structure T to r. The result is all false if
// the device lacks the extension. Until the next call, a flag cleared in it is withdrawn from r.
func feature[T any](p *physical, r *requests, e extension, sType C.uint32_t) *T {
	if !p.require(r, e) {
		return new(T)
	}
	flags := C.TfFeature{sType: sType}
	C.tf_features(p.instance.api, p.handle, unsafe.Pointer(&flags))
	r.features = append(r.features, flags)
	return (*T)(unsafe.Pointer(&r.features[len(r.features)-1]))
}

// firstFlag is feature for a structure of which only the first flag matters, and returns that flag.
func (p *physical) firstFlag(r *requests, e extension, sType C.uint32_t) bool {
	return feature[C.TfFeature](p, r, e, sType).flags[0] != 0
}

func (p *physical) readSubgroups() {
	p.firstFlag(&p.enable, subgroupTypes, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES)
	control := feature[C.VkPhysicalDeviceSubgroupSizeControlFeatures](p, &p.enable, subgroupControl,
		C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES)
	if control.subgroupSizeControl == 0 || control.computeFullSubgroups == 0 {
		return
	}
	sizes := C.VkPhysicalDeviceSubgroupSizeControlProperties{
		sType: C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
	}
	p.properties(unsafe.Pointer(&sizes))
	p.choosesLanes = sizes.requiredSubgroupSizeStages&C.VK_SHADER_STAGE_COMPUTE_BIT != 0
	// NVK lets no shader require a size, but it has only one.
	if p.choosesLanes || sizes.minSubgroupSize == sizes.maxSubgroupSize {
		p.MinLanes = int(sizes.minSubgroupSize)
		p.MaxLanes = int(sizes.maxSubgroupSize)
	}
}

func (p *physical) readArithmetic() {
	r := &p.enable
	var core C.VkPhysicalDeviceFeatures
	C.tf_core_features(p.instance.api, p.handle, &core)
	r.core.shaderInt16 = core.shaderInt16

	// Shaders for Vulkan 1.3 state their workgroup size in a way that needs maintenance4.
	p.firstFlag(r, maintenance4, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES)
	p.firstFlag(r, storage16, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)
	p.firstFlag(r, storage8, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES)
	p.DotProducts = p.firstFlag(r, dotProducts, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES)
	p.MemoryModel = p.firstFlag(r, memoryModel, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES)
	narrow := feature[C.VkPhysicalDeviceShaderFloat16Int8Features](p, r, float16Int8,
		C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)
	p.Float16 = narrow.shaderFloat16 != 0
	p.Int8 = narrow.shaderInt8 != 0

	if p.require(r, floatControls) {
		controls := C.VkPhysicalDeviceFloatControlsProperties{
			sType: C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
		}
		p.properties(unsafe.Pointer(&controls))
		p.RoundEven16 = controls.shaderRoundingModeRTEFloat16 != 0
		p.RoundEven32 = controls.shaderRoundingModeRTEFloat32 != 0
		p.IndependentRounding = controls.roundingModeIndependence != C.VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE
	}
}

func (p *physical) readMatrices() error {
	products := feature[C.VkPhysicalDeviceCooperativeMatrixFeaturesKHR](p, &p.enable, matrix,
		C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR)
	products.cooperativeMatrixRobustBufferAccess = 0 // Bounds checks cost time, and no shader counts on them.
	if products.cooperativeMatrix == 0 {
		return nil
	}
	hasFloat8 := feature[C.VkPhysicalDeviceShaderFloat8FeaturesEXT](p, &p.enable, float8,
		C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT).shaderFloat8CooperativeMatrix != 0

	shapes, err := enumerate(p.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
		func(n *C.uint32_t, out *C.VkCooperativeMatrixPropertiesKHR) C.VkResult {
			return C.tf_matrices(p.instance.api, p.handle, n, out)
		})
	for _, s := range shapes {
		operands, known := elements[componentTypes{s.AType, s.CType}]
		uniform := s.AType == s.BType && s.CType == s.ResultType
		plain := s.scope == C.VK_SCOPE_SUBGROUP_KHR && s.saturatingAccumulation == 0
		if known && uniform && plain && (operands != E4M3 || hasFloat8) {
			p.Matrices = append(p.Matrices, MatrixShape{int(s.MSize), int(s.NSize), int(s.KSize), operands})
		}
	}
	return err
}

type componentTypes struct{ operands, sums C.uint32_t }

var elements = map[componentTypes]Element{
	{C.VK_COMPONENT_TYPE_FLOAT16_KHR, C.VK_COMPONENT_TYPE_FLOAT32_KHR}:     Float16,
	{C.VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT, C.VK_COMPONENT_TYPE_FLOAT32_KHR}: E4M3,
	{C.VK_COMPONENT_TYPE_SINT8_KHR, C.VK_COMPONENT_TYPE_SINT32_KHR}:        Int8,
}

func (p *physical) requireStatistics(r *requests) bool {
	return p.firstFlag(r, executables, C.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)
}
