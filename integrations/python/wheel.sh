#!/usr/bin/env bash
# Builds the Python package's wheel into a folder. It needs pip, setuptools and wheel, and fetches nothing.
#   integrations/python/wheel.sh FOLDER [VERSION] [LICENCES]
# GOOS, GOARCH and CC choose another platform, as they do for `go build`. LICENCES is a file that goes into the wheel.
set -euo pipefail

if (($# < 1 || $# > 3)); then
	echo "usage: integrations/python/wheel.sh FOLDER [VERSION] [LICENCES]" >&2
	exit 2
fi
here=$(realpath "$(dirname "$0")")
# Debian writes a release candidate as 1.0~rc1, and Python as 1.0rc1.
version=${2-0.0.0}
export TWOFOLD_VERSION=${version//\~/}
TWOFOLD_LICENCES=$(realpath "${3-$here/../../LICENSE}")
export TWOFOLD_LICENCES

# The library needs nothing but the C library, which has had its present form, with threads and dlopen, since 2.34.
# The tests hold it to that.
case $(go env GOOS)/$(go env GOARCH) in
linux/amd64) export TWOFOLD_WHEEL_PLATFORM=manylinux_2_34_x86_64 ;;
linux/arm64) export TWOFOLD_WHEEL_PLATFORM=manylinux_2_34_aarch64 ;;
windows/amd64) export TWOFOLD_WHEEL_PLATFORM=win_amd64 ;;
*)
	echo "no wheel is built for $(go env GOOS)/$(go env GOARCH)" >&2
	exit 1
	;;
esac

# setuptools would work beside the source, where two builds at once spoil each other.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DIST_EXTRA_CONFIG=$work/setup.cfg
printf '[build]\nbuild_base = %s\n[egg_info]\negg_base = %s\n' "$work/build" "$work" >"$DIST_EXTRA_CONFIG"
python3 -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$1" "$here"
