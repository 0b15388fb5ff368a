#!/usr/bin/env bash
# Builds a release into dist/: an archive for each platform, a .deb for each Linux one, and SHA256SUMS.
#   scripts/release.sh VERSION [linux/amd64] [linux/arm64] [windows/amd64]
# With no platform it builds all three. It runs on Debian for amd64; docs/install.md lists the cross compilers.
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

# The files that every platform has, laid out like /usr/share.
go run ./packaging "$work/share"
gzip -9n "$work/share/man/man1/upscale.1"
manual=$work/share/doc/twofold
mkdir -p "$manual"
find README.md CONTRIBUTING.md LICENSE docs samples examples -type f ! -name '*_test.go' -exec cp --parents -t "$manual" {} +

# licences prints ours, and those of everything that is linked into the given commands.
licences() {
	cat LICENSE
	printf '\n==== Go\n\n'
	cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$@" | sort -u |
		while read -r module folder; do
			printf '\n==== %s\n\n' "$module"
			find "$folder" -type f \( -iname 'LICEN[CS]E*' -o -name 'COPYING*' -o -name 'NOTICE*' \) -print0 | sort -z | xargs -0 cat
		done
}

# build fills a folder with bin/ and share/ for $GOOS and $GOARCH.
build() {
	local commands=(./cmd/upscale)
	[[ $GOOS/$GOARCH == linux/amd64 ]] && commands+=(./cmd/viewer) # the one platform on which it has been run
	go build -trimpath -ldflags "-s -w -X twofold/internal/app/cli.version=$version" -o "$1/bin/" "${commands[@]}"
	[[ ! -e $1/bin/viewer ]] || mv "$1/bin/viewer" "$1/bin/twofold-viewer"
	cp -r "$work/share" "$1"
	licences "${commands[@]}" >"$1/share/doc/twofold/copyright"
	find "$1" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
}

# package makes a .deb of a folder that build has filled.
package() {
	local root=$work/deb-$GOARCH libc
	mkdir -p "$root/DEBIAN"
	mv "$1" "$root/usr"
	libc=$(readelf --version-info "$root"/usr/bin/* | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)
	cat >"$root/DEBIAN/control" <<-END
		Package: twofold
		Version: $version
		Architecture: $GOARCH
		Maintainer: The Twofold authors
		Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
		Depends: libc6 (>= $libc)
		Recommends: libvulkan1, ffmpeg, libx11-6, libgl1
		Section: graphics
		Priority: optional
		Description: real-time neural 2x upscaler for Vulkan
		 Enlarges pictures, folders and video, to the same bytes on every GPU and CPU.
	END
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$work/dist" >/dev/null
}

for platform; do
	export GOOS=${platform%/*} GOARCH=${platform#*/} CGO_ENABLED=1 CC=${compilers[$platform]}
	name=twofold-$version-$GOOS-$GOARCH
	build "$work/$name"
	if [[ $GOOS == windows ]]; then
		(cd "$work" && find "$name" -type f | sort | TZ=UTC zip -qX@ "dist/$name.zip")
	else
		tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$work/dist/$name.tar.gz" "$name"
		package "$work/$name"
	fi
done

(cd "$work/dist" && sha256sum twofold* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
