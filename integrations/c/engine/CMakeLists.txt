# Builds the static library twofold::vk. A project takes it with add_subdirectory.
cmake_minimum_required(VERSION 3.16)
project(twofold_vk LANGUAGES C)
include(GNUInstallDirs)

# A release has the data beside this file. In a checkout, Go generates it.
set(data ${CMAKE_CURRENT_SOURCE_DIR}/src/data.c)
if(NOT EXISTS ${data})
	find_program(GO_COMMAND go)
	if(NOT GO_COMMAND)
		message(FATAL_ERROR "Building from a checkout needs Go. The source archive of a release does not.")
	endif()
	set(data ${CMAKE_CURRENT_BINARY_DIR}/data.c)
	get_filename_component(checkout ${CMAKE_CURRENT_SOURCE_DIR}/../../.. ABSOLUTE)
	file(GLOB_RECURSE inputs ${checkout}/internal/*.go ${checkout}/rr/*.spv ${checkout}/rr/*.safetensors
		generate/*.go shaders/*.spv)
	add_custom_command(
		OUTPUT ${data}
		COMMAND ${GO_COMMAND} run ./generate ${data}
		WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
		DEPENDS ${inputs}
		VERBATIM)
endif()

file(GLOB sources src/*.c)
add_library(twofold_vk STATIC ${sources} ${data})
add_library(twofold::vk ALIAS twofold_vk)
set_target_properties(twofold_vk PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
target_include_directories(twofold_vk PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE src)

# Only the headers are needed. The engine's own are used if it has them.
if(TARGET Vulkan::Headers)
	target_link_libraries(twofold_vk PUBLIC Vulkan::Headers)
else()
	find_path(Vulkan_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
	target_include_directories(twofold_vk PUBLIC ${Vulkan_INCLUDE_DIR})
endif()

install(TARGETS twofold_vk)
install(FILES twofold_vk.h TYPE INCLUDE)
