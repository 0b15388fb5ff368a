# shellcheck shell=bash
# Source this to use the tools that scripts/setup.sh installs. Vulkan then has one device, lavapipe, under validation.
export TWOFOLD_TOOLS=${TWOFOLD_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/twofold-tools}
export TWOFOLD_DRIVERS=$TWOFOLD_TOOLS/drivers
export TWOFOLD_VALIDATE=1

# Lavapipe takes seconds to compile a shader, so all tests share what it has compiled.
export MESA_SHADER_CACHE_DIR=$TWOFOLD_TOOLS/shaders
mkdir -p "$MESA_SHADER_CACHE_DIR" # Debian's Mesa makes only the last folder of a path

# Release builds need -trimpath. With it everywhere, they share the build cache with the tests.
GOFLAGS=$(go env GOFLAGS)
[[ $GOFLAGS == *-trimpath* ]] || GOFLAGS+=" -trimpath"
export GOFLAGS

# scripts/setup.sh --all leaves this file when it has finished.
if [[ -e $TWOFOLD_TOOLS/complete ]]; then
	export TWOFOLD_TESTS=all
	export PATH=$TWOFOLD_TOOLS/vulkan/bin:$TWOFOLD_TOOLS/python/bin:$PATH
	export LD_LIBRARY_PATH=$TWOFOLD_TOOLS/vulkan/lib
	export VK_LAYER_PATH=$TWOFOLD_TOOLS/vulkan/share/vulkan/explicit_layer.d
	export VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1 # or this layer overlooks what shaders read and write
	export VULKAN_HEADERS=$TWOFOLD_TOOLS/vulkan/include
	VK_DRIVER_FILES=$TWOFOLD_TOOLS/vulkan/share/vulkan/icd.d/lvp_icd.x86_64.json
else
	VK_DRIVER_FILES=$(printf '%s:' /usr/share/vulkan/icd.d/lvp_icd*.json)
fi
export VK_DRIVER_FILES
