package c

import (
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
)

// onScreen runs a script on a small screen of its own. The validation layers, if they are on, print what they find.
const onScreen = `
	[[ -z ${TWOFOLD_VALIDATE-} ]] || export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_VALIDATE_SYNC=1
	xvfb-run --auto-servernum --server-args '-screen 0 128x96x24' bash -euo pipefail -c "$1" 2>&1`

// pressKeys holds the window to the frame that the example saves, after a key has switched the mode and the window has
// changed its size.
const pressKeys = `
	./engine --temporal temporal-fast --mode bilinear --size 96x64 --save pressed &
	window=$(xdotool search --sync --name 'example: bilinear')
	xdotool windowmove "$window" 0 0 windowsize --sync "$window" 80 50 windowfocus --sync "$window"
	xdotool key p space search --sync --name 'example: single' >/dev/null
	sleep 2
	import -window "$window" window.png
	xdotool keydown Escape
	wait $!
	compare -metric AE window.png pressed-large.ppm null: 2>/dev/null`

// compareModes scores two modes against the scene at four times their size. One wrong sign loses most of the gain.
const compareModes = `
	./engine --temporal temporal-fast --mode bilinear --size 768x512 --frames 16 --save truth
	convert truth-small.ppm -filter box -resize 25% truth.png
	for mode in single temporal; do
		./engine --temporal temporal-fast --mode $mode --size 96x64 --frames 16 --save $mode
		convert truth.png $mode-large.ppm -metric PSNR -compare -format '%[distortion] ' info:
	done >scores
	awk '$2 < $1 + 3 { print "PSNR of single and temporal:", $0 }' scores`

// TestEngineExample uses the library as a release has it: as source that needs no Go.
func TestEngineExample(t *testing.T) {
	for _, tool := range []string{"cc", "cmake", "xvfb-run", "xdotool", "import", "compare", "convert"} {
		testenv.Tool(t, tool)
	}
	shell := hosttest.Shell{Folder: t.TempDir()}
	shell.Run(t, `
		go -C "$REPOSITORY" build -o "$PWD" ./cmd/upscale
		"$REPOSITORY/integrations/c/engine/export.sh" source --models fast,temporal-fast --kernels portable-f32
		cmake -S source -B build -DCMAKE_C_FLAGS='-Wall -Wextra -Werror' -DCMAKE_INSTALL_LIBDIR=lib
		cmake --build build
		cmake --install build --prefix prefix
		`+compile+`source/example/*.c -o engine -Iprefix/include -Lprefix/lib -ltwofold_vk -lglfw -lvulkan`)

	for name, script := range map[string]string{
		"gives the bytes of the command": `
			./engine --temporal temporal-fast --mode single --size 90x50 --frames 3 --save third
			convert third-small.ppm png:- | ./upscale --device cpu --model fast --source render - want.png
			compare -metric AE want.png third-large.ppm null: 2>/dev/null
			(($(identify -format %k want.png) > 1000))`,
		"gains from its jitter and motion": compareModes,
		"follows its keys and its window":  pressKeys,
	} {
		t.Run(name, func(t *testing.T) {
			if printed := shell.Run(t, onScreen, script); len(printed) > 0 {
				t.Errorf("it printed:\n%s", printed)
			}
		})
	}

	t.Run("builds for Windows", func(t *testing.T) {
		testenv.Extra(t, "other platforms")
		testenv.Tool(t, "x86_64-w64-mingw32-gcc")
		shell.Run(t, `x86_64-w64-mingw32-gcc -std=c99 -pedantic -Wall -Wextra -Werror -I"$VULKAN_HEADERS" \
			-shared source/src/*.c -o twofold_vk.dll`)
	})
}
