#!/usr/bin/env bash
# Fills a new folder with the engine library's whole source, which then builds with any C compiler and needs no Go.
#   integrations/c/engine/export.sh FOLDER [--models LIST] [--kernels LIST]
set -euo pipefail

if (($# < 1)); then
	echo "usage: integrations/c/engine/export.sh FOLDER [--models LIST] [--kernels LIST]" >&2
	exit 2
fi
folder=$1
shift
if [[ -e $folder ]]; then
	echo "$folder is already there" >&2
	exit 1
fi
here=$(realpath "$(dirname "$0")")
checkout=$here/../../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The generator runs on this machine, whichever platform a release is being built for.
env -u GOOS -u GOARCH -u CC go -C "$here" build -o "$work/generate" ./generate
mkdir "$work/source"
cp -R "$here"/{twofold_vk.h,src,CMakeLists.txt} "$checkout/LICENSE" "$work/source"
cp -R "$checkout/examples/engine" "$work/source/example"
"$work/generate" "$work/source/src/data.c" "$@"
mv "$work/source" "$folder"
