#!/usr/bin/env bash
# Compiles and validates every row of rr/shaders/variants.txt into rr/shaders/spv.
# With --check it changes nothing, and fails if the committed SPIR-V is not what the sources give.
set -euo pipefail
cd "$(dirname "$0")/../rr/shaders"

built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT

while read -r name _ vulkan defines sources; do
	flags=()
	for define in ${defines//,/ }; do
		case $define in
		-) ;;
		*=*) flags+=("-D$define") ;;
		*) flags+=("-D$define=1") ;;
		esac
	done
	folder=.
	[[ $defines != *LAYOUT* ]] || folder=lanes
	for source in ${sources//,/ }; do
		[[ $source == +* ]] && continue
		# No optimiser: the drivers have their own, and what they get keeps every NoContraction where the source put it.
		out="$built/$name.$source.spv"
		glslangValidator --quiet -g0 --target-env "vulkan$vulkan" "${flags[@]}" -o "$out" "$folder/$source.comp"
		spirv-val --target-env "vulkan$vulkan" "$out"
	done
done < <(grep -v '^#' variants.txt)

if [[ ${1-} == --check ]]; then
	diff -rq "$built" spv || {
		echo "rr/shaders/spv is out of date: run scripts/compile_shaders.sh" >&2
		exit 1
	}
else
	for old in spv/*.spv; do
		[[ -e $built/${old#spv/} ]] || rm -f "$old"
	done
	cp "$built"/*.spv spv/
fi
