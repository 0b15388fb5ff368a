/* Compiles only if the library's own declarations of two extensions agree with Khronos's headers. */
#include <stddef.h>

#include "../../engine/src/vulkan.h"

#define SAME(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #theirs)
#define SAME_PLACE(ours, theirs, field) SAME(offsetof(ours, field), offsetof(theirs, field))

SAME(TFVK_TYPE_MATRIX_FEATURES, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
SAME(TFVK_TYPE_MATRIX_PROPERTIES, VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR);
SAME(TFVK_TYPE_FLOAT8_FEATURES, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT);
SAME(TFVK_COMPONENT_FLOAT16, VK_COMPONENT_TYPE_FLOAT16_KHR);
SAME(TFVK_COMPONENT_FLOAT32, VK_COMPONENT_TYPE_FLOAT32_KHR);
SAME(TFVK_COMPONENT_SINT8, VK_COMPONENT_TYPE_SINT8_KHR);
SAME(TFVK_COMPONENT_SINT32, VK_COMPONENT_TYPE_SINT32_KHR);
SAME(TFVK_COMPONENT_E4M3, VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT);
SAME(TFVK_SCOPE_SUBGROUP, VK_SCOPE_SUBGROUP_KHR);

SAME_PLACE(tfvk_matrix_features, VkPhysicalDeviceCooperativeMatrixFeaturesKHR, cooperativeMatrix);
SAME_PLACE(tfvk_float8_features, VkPhysicalDeviceShaderFloat8FeaturesEXT, shaderFloat8);
SAME_PLACE(tfvk_float8_features, VkPhysicalDeviceShaderFloat8FeaturesEXT, shaderFloat8CooperativeMatrix);

SAME(sizeof(tfvk_matrix_properties), sizeof(VkCooperativeMatrixPropertiesKHR));
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, MSize);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, NSize);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, KSize);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, AType);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, BType);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, CType);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, ResultType);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, saturatingAccumulation);
SAME_PLACE(tfvk_matrix_properties, VkCooperativeMatrixPropertiesKHR, scope);
