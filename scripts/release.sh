#!/usr/bin/env bash
# Builds a release into dist/. docs/install.md lists its files, and the tools that this needs.
#   scripts/release.sh VERSION [linux/amd64] [linux/arm64] [windows/amd64]
# With no platform it builds all three. It runs on Debian for amd64.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=${1-}
if [[ ! $version =~ ^[0-9][0-9A-Za-z.+~]*$ ]]; then
	echo "usage: scripts/release.sh VERSION [PLATFORM...], with a version such as 1.0.0" >&2
	exit 2
fi
shift
(($#)) || set -- linux/amd64 linux/arm64 windows/amd64
declare -A compilers=([linux/amd64]=gcc [linux/arm64]=aarch64-linux-gnu-gcc [windows/amd64]=x86_64-w64-mingw32-gcc)
for platform; do
	if ! command -v "${compilers[$platform]-}" >/dev/null; then
		echo "cannot build for $platform: it needs ${compilers[$platform]-to be one of ${!compilers[*]}}" >&2
		exit 1
	fi
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH

# licences prints ours, and those of everything that is linked into the given packages.
licences() {
	cat LICENSE
	printf '\n==== Go\n\n'
	cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$@" | sort -u |
		while read -r module folder; do
			printf '\n==== %s\n\n' "$module"
			find "$folder" -type f \( -iname 'LICEN[CS]E*' -o -name 'COPYING*' -o -name 'NOTICE*' \) -print0 |
				sort -z | xargs -0 cat
		done
}

# fix_times gives everything in a folder the release's time, so that the same commit gives the same archive.
fix_times() {
	find "$1" -exec touch --no-dereference --date "@$SOURCE_DATE_EPOCH" {} +
}

# make_tar and make_zip pack a folder of $work.
make_tar() {
	fix_times "$work/$1"
	tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$work/dist/$1.tar.gz" "$1"
}

make_zip() {
	fix_times "$work/$1"
	(cd "$work" && find "$1" -type f | sort | TZ=UTC zip -qX@ "dist/$1.zip")
}

# make_share writes the files that every platform has, laid out like /usr/share.
make_share() {
	go run ./packaging "$work/share"
	gzip -9n "$work/share/man/man1/upscale.1"
	integrations/mpv/export.sh "$work/share/twofold/mpv"
	local manual=$work/share/doc/twofold
	mkdir -p "$manual"
	find README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs samples examples \
		-type f ! -name '*_test.go' ! -path '*/__pycache__/*' -exec cp --parents -t "$manual" {} +
}

# build fills a folder with bin/, include/, lib/ and share/ for $GOOS and $GOARCH, and makes that platform's wheel.
build() {
	local folder=$1 commands=(./cmd/upscale)
	local flags=(-trimpath -ldflags "-s -w -X twofold/internal/app/cli.version=$version")
	case $GOOS/$GOARCH in
	linux/amd64) commands+=(./cmd/viewer) ;; # the one platform on which it has been run
	linux/arm64) flags+=(-buildmode=pie) ;;  # the library then needs no second compilation of every package
	esac
	go build "${flags[@]}" -o "$folder/bin/" "${commands[@]}"
	[[ ! -e $folder/bin/viewer ]] || mv "$folder/bin/viewer" "$folder/bin/twofold-viewer"
	integrations/c/install.sh "$folder" "$version"

	local copyright=$folder/share/doc/twofold/copyright
	cp -r "$work/share" "$folder"
	licences "${commands[@]}" ./integrations/c/host >"$copyright"
	integrations/python/wheel.sh "$work/dist" "$version" "$copyright"
}

# make_deb turns a folder that build has filled into a package.
make_deb() {
	local root=$work/deb-$GOARCH libc
	mkdir -p "$root/DEBIAN"
	mv "$1" "$root/usr"
	libc=$(readelf --version-info "$root"/usr/{bin/*,lib/*.so} | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)
	cat >"$root/DEBIAN/control" <<-END
		Package: twofold
		Version: $version
		Architecture: $GOARCH
		Maintainer: The Twofold authors
		Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
		Depends: libc6 (>= $libc)
		Recommends: libvulkan1, ffmpeg, libvips-tools, libx11-6, libgl1
		Section: graphics
		Priority: optional
		Description: real-time neural 2x upscaler for Vulkan
		 Enlarges pictures, folders and video, to the same bytes on every GPU and CPU.
		 It comes as a command, a C library and shaders for mpv.
	END
	echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$work/dist" >/dev/null
}

make_share
integrations/c/engine/export.sh "$work/twofold-engine-$version"
make_tar "twofold-engine-$version"

for platform; do
	export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=1 CC=${compilers[$platform]}
	name=twofold-$version-$GOOS-$GOARCH
	build "$work/$name"
	if [[ $GOOS == windows ]]; then
		make_zip "$name"
	else
		make_tar "$name"
		make_deb "$work/$name"
	fi
done

(cd "$work/dist" && sha256sum twofold* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
