#!/usr/bin/env bash
# Compiles the scene's shaders into two headers, here or in a folder that is given. They are committed, so that the
# example builds with nothing but a C compiler.
set -euo pipefail
here=$(dirname "$0")
for stage in vert frag; do
	glslangValidator --quiet -g0 -V --vn "scene_$stage" -o "${1-$here}/scene.$stage.h" "$here/scene.$stage"
done
