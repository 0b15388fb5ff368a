#!/usr/bin/env bash
# Installs what the tests need and is not there yet: Debian packages with apt, and the Vulkan and Python tools from
# conda-forge into $TWOFOLD_TOOLS. Arguments name more Debian packages.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh
unset LD_LIBRARY_PATH

debian=(
	ffmpeg imagemagick libgs-common xvfb xdotool man-db zsh fish
	libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev libgl-dev
	"$@"
)
# Debian's glslang and lavapipe are too old for cooperative matrices.
vulkan=(
	glslang=16.6 spirv-tools mesa-lavapipe=26.2 vulkan-validation-layers=1.4.341 libvulkan-loader libvulkan-headers
	golangci-lint=2.12
)
# PyTorch's generic build is a quarter of the size of the one with MKL.
python=(python=3.12 'pytorch-cpu=2.13=cpu_generic*' numpy pillow safetensors matplotlib-base pytest ruff=0.16 mypy=1.20)

install_debian() {
	if ! command -v apt-get >/dev/null; then
		echo "No apt here: the tests need your system's equivalents of $*" >&2
		return
	fi
	[[ $(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u) == installed ]] && return
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	echo "Installing with apt: $*"
	"${apt[@]}" update
	"${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

install_conda() {
	local prefix=$TWOFOLD_TOOLS/$1
	shift
	[[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
	if ! command -v micromamba >/dev/null; then
		echo "The tests need micromamba on PATH, to install from conda-forge: $*" >&2
		return 1
	fi
	echo "Installing into $prefix: $*"
	rm -rf "$prefix"
	micromamba create --quiet --yes --no-pyc --prefix "$prefix" --override-channels --channel conda-forge "$@"
	echo "$*" >"$prefix/.packages"
}

trap wait EXIT
{
	install_conda vulkan "${vulkan[@]}"
	install_conda python "${python[@]}"
} &
conda=$!
install_debian "${debian[@]}"
wait $conda
