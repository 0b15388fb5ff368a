# shellcheck shell=bash
# Source this to use the tools that scripts/setup.sh installs. Vulkan then has one device, lavapipe, under validation.
export TWOFOLD_TOOLS=${TWOFOLD_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/twofold-tools}
export PATH=$TWOFOLD_TOOLS/vulkan/bin:$TWOFOLD_TOOLS/python/bin:$PATH
export LD_LIBRARY_PATH=$TWOFOLD_TOOLS/vulkan/lib
export VK_DRIVER_FILES=$TWOFOLD_TOOLS/vulkan/share/vulkan/icd.d/lvp_icd.x86_64.json
export VK_LAYER_PATH=$TWOFOLD_TOOLS/vulkan/share/vulkan/explicit_layer.d
export VULKAN_HEADERS=$TWOFOLD_TOOLS/vulkan/include
export TWOFOLD_VALIDATE=1
export TWOFOLD_TESTS=all
export MESA_SHADER_CACHE_DIR=$TWOFOLD_TOOLS/shaders # lavapipe takes seconds to compile one, so all tests share them

# Release builds need -trimpath. With it everywhere, they share the build cache with the tests.
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS
