#!/usr/bin/env bash
# Compiles the engine library's own shaders into spv/, or into another folder that is given.
set -euo pipefail
here=$(dirname "$0")
folder=${1-$here/spv}

compile() {
	local name=$1 source=$2
	shift 2
	glslangValidator --quiet -g0 --target-env vulkan1.1 "$@" -o "$folder/$name.spv" "$here/$source"
	spirv-val --target-env vulkan1.1 "$folder/$name.spv"
}

compile read read.comp
compile read_temporal read.comp -DTEMPORAL
compile write_unformatted write.comp
for format in rgba8 rgb10_a2 rgba16 rgba16f; do
	compile "write_$format" write.comp "-DFORMAT=$format"
done
