#!/usr/bin/env bash
# Builds libtwofold and installs it under a prefix, with its header and its pkg-config file.
#   integrations/c/install.sh PREFIX [VERSION]
# GOOS, GOARCH and CC choose another platform, as they do for `go build`.
set -euo pipefail

if (($# < 1 || $# > 2)); then
	echo "usage: integrations/c/install.sh PREFIX [VERSION]" >&2
	exit 2
fi
mkdir -p "$1"
prefix=$(realpath "$1")
version=${2-0.0.0}
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build_host_library() {
	local output=$1 linker_flag=$2
	CGO_ENABLED=1 go build -trimpath -buildmode=c-shared -o "$work/$output" \
		-ldflags "-s -w -buildid= -X main.version=$version -extldflags '\"$linker_flag\"'" ./host
}

case $(go env GOOS) in
linux)
	# Go exports its runtime's symbols too, which could clash with those of another Go library in the process.
	echo '{ global: twofold_*; local: *; };' >"$work/exports"
	build_host_library libtwofold.so.1 "-Wl,-soname=libtwofold.so.1,--version-script=$work/exports"
	install -D -m 644 -t "$prefix/lib" "$work/libtwofold.so.1"
	ln -sf libtwofold.so.1 "$prefix/lib/libtwofold.so"
	;;
windows)
	build_host_library twofold.dll "-Wl,--out-implib=$work/libtwofold.dll.a"
	install -D -m 755 -t "$prefix/bin" "$work/twofold.dll"
	install -D -m 644 -t "$prefix/lib" "$work/libtwofold.dll.a"
	;;
*)
	echo "libtwofold is built for Linux and Windows, and not for $(go env GOOS)" >&2
	exit 1
	;;
esac
install -D -m 644 -t "$prefix/include" host/twofold.h

# The paths are relative to the file, so the prefix may be moved, or unpacked anywhere.
install -D -m 644 /dev/stdin "$prefix/lib/pkgconfig/twofold.pc" <<END
prefix=\${pcfiledir}/../..
libdir=\${prefix}/lib
includedir=\${prefix}/include

Name: twofold
Description: Real-time neural 2x upscaler for frames in host memory
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir} -ltwofold
END
