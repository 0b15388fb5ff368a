#!/usr/bin/env bash
# Installs what the tests need and is not there yet.
#   scripts/setup.sh                      Debian's packages, with apt. They are enough for most of the tests.
#   scripts/setup.sh --all [PACKAGE...]   The rest too, into $TWOFOLD_TOOLS, and any further packages of Debian's.
# --all needs micromamba on PATH, and Debian on x86-64.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh
unset LD_LIBRARY_PATH # apt must not load conda-forge's libraries

debian=(
	# Vulkan without a GPU
	mesa-vulkan-drivers vulkan-validationlayers libvulkan-dev glslang-tools
	# The programs that upscale runs, and those that make its inputs and judge its outputs
	ffmpeg libvips-tools imagemagick libgs-common libimage-exiftool-perl
	libheif-examples libavif-bin libjxl-tools libjpeg-turbo-progs
	# Building the viewer and the C examples
	libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev libgl-dev libglfw3-dev
	g++ make cmake pkg-config
	# A screen and a keyboard for them
	xvfb xauth xdotool
	# The man page and the completions
	man-db zsh fish
)
debian_for_all=(mpv libegl-mesa0 libgl1-mesa-dri git python3 xz-utils gcc-mingw-w64-x86-64-win32 shellcheck)

# Each list of conda-forge's packages gets a folder of its own.
# Debian's glslang and lavapipe are too old for cooperative matrices.
vulkan=(
	glslang=16.6 spirv-tools mesa-lavapipe=26.2 vulkan-validation-layers=1.4.341 libvulkan-loader libvulkan-headers
	golangci-lint=2.12
)
# PyTorch's generic build is a quarter of the size of the one with MKL.
python=(
	python=3.12 'pytorch-cpu=2.13=cpu_generic*' numpy pillow safetensors matplotlib-base
	pytest ruff=0.16 mypy=1.20 pip setuptools wheel
)
# These stay off PATH, where their ffmpeg would hide Debian's.
players=(mpv=0.41 vapoursynth=73 ffmpeg=8 libplacebo=7 numpy pillow pytest pip setuptools wheel)

install_debian() {
	if ! command -v apt-get >/dev/null; then
		echo "There is no apt here. Install your system's equivalents of: $*" >&2
		return 1
	fi
	[[ $(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u) == installed ]] && return
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 -o Acquire::Retries=3)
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
		echo "--all needs micromamba on PATH, to install from conda-forge: $*" >&2
		return 1
	fi
	echo "Installing into $prefix: $*"
	rm -rf "$prefix" "$TWOFOLD_TOOLS/complete"
	micromamba create --quiet --yes --no-pyc --prefix "$prefix" --override-channels --channel conda-forge "$@"
	echo "$*" >"$prefix/.packages"
}

# Each source spends much of its time waiting for downloads, so they run side by side.
install_all() {
	trap wait EXIT
	{
		install_conda vulkan "${vulkan[@]}"
		install_conda python "${python[@]}"
		install_conda players "${players[@]}"
	} &
	local conda=$!
	install_debian "${debian[@]}" "${debian_for_all[@]}" "$@"
	scripts/on-driver --install
	wait $conda
	touch "$TWOFOLD_TOOLS/complete"
}

if (($# == 0)); then
	install_debian "${debian[@]}"
elif [[ $1 == --all ]]; then
	install_all "${@:2}"
else
	echo "usage: scripts/setup.sh [--all [PACKAGE...]]" >&2
	exit 2
fi
