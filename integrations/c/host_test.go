// Package c tests the C libraries as their users get them: installed under a prefix, and found by pkg-config.
package c

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// compile is the start of a command that builds a program, as strictly as a user might.
const compile = "cc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror -O1 "

// install returns a shell that has the libraries and the upscale command.
func install(t *testing.T) hosttest.Shell {
	t.Helper()
	for _, tool := range []string{"cc", "c++", "pkg-config", "ffmpeg", "convert", "nm"} {
		testenv.Tool(t, tool)
	}
	folder := t.TempDir()
	shell := hosttest.Shell{Folder: folder, Variables: []string{
		"PKG_CONFIG_PATH=" + filepath.Join(folder, "prefix/lib/pkgconfig"),
		"LD_RUN_PATH=" + filepath.Join(folder, "prefix/lib"),
	}}
	shell.Run(t, `
		"$REPOSITORY/integrations/c/install.sh" elsewhere 1.2.3
		mv elsewhere prefix
		go -C "$REPOSITORY" build -o "$PWD" ./cmd/upscale
		convert "$REPOSITORY/samples/small.png" -resize 37x23! PNG24:in.png`)
	return shell
}

func TestHostLibrary(t *testing.T) {
	shell := install(t)
	t.Run("gives the bytes of the command", func(t *testing.T) { testFormats(t, shell) })
	t.Run("has good manners", func(t *testing.T) {
		shell.Run(t, compile+`"$REPOSITORY/integrations/c/testdata/manners.c" -o manners -pthread \
			$(pkg-config --cflags --libs twofold)`)
		shell.SaveModel(t, "history.model", testModels["history"])
		runCases(t, shell)
	})
	t.Run("runs its example", func(t *testing.T) {
		shell.Run(t, compile+`"$REPOSITORY/examples/c/ppm.c" -o ppm $(pkg-config --cflags --libs twofold)
			convert in.png -set comment 'a comment' in.ppm
			./ppm in.ppm out.ppm
			./upscale in.png want.png
			cmp out.ppm <(convert want.png -strip ppm:-)`)
	})
	t.Run("runs the manual's example", func(t *testing.T) {
		shell.SaveExample(t, "c.md", "c", "first.c")
		got := shell.Run(t, compile+`first.c -o first $(pkg-config --cflags --libs twofold); ./first`)
		if want := "128x96, top left 200\n"; string(got) != want {
			t.Errorf("it printed %q, want %q", got, want)
		}
	})
	t.Run("links from C++", func(t *testing.T) {
		shell.Run(t, `c++ -Wall -Werror -x c++ - $(pkg-config --cflags --libs 'twofold = 1.2.3') <<< '
			#include <twofold.h>
			int main() { return twofold_destroy(nullptr); }'
			./a.out`)
	})
	t.Run("exports only its own names", func(t *testing.T) {
		names := shell.Run(t, `nm --dynamic --defined-only --format=just-symbols prefix/lib/libtwofold.so`)
		for name := range strings.FieldsSeq(string(names)) {
			if !strings.HasPrefix(name, "twofold_") {
				t.Errorf("it exports %s", name)
			}
		}
	})
}

// formatCase is one format. ffmpeg says how its samples lie in memory.
type formatCase struct {
	format      int    // its number in twofold.h, which must never change
	depth       int    // 0 for the default
	pixelFormat string // ffmpeg's name
	file        string // what the command is given
	filter      string // for a layout that ffmpeg has no name for
	colour      string // the numbers of the matrix, the range and the siting
	device      string
	width       string
}

// inputs makes the files of the cases, and the command's results for them.
const inputs = `
	convert in.png -colorspace gray -depth 8 grey.png
	convert in.png -resize 90% -resize 37x23! PNG48:deep.png
	convert deep.png -colorspace gray -depth 16 deep-grey.png
	convert deep.png -alpha set -channel A -fx 'i < 9 ? 0 : i > 27 ? 1 : j / h' PNG64:deep-alpha.png
	convert deep-alpha.png PNG32:alpha.png
	convert alpha.png -colorspace gray -define png:color-type=4 grey-alpha.png
	# ffmpeg 5.1 cuts the chroma of deep Y4M short if the width is odd.
	ffmpeg -v error -i deep.png \
		-pix_fmt yuv420p -chroma_sample_location left 420.y4m \
		-pix_fmt yuvj420p -chroma_sample_location center jpeg.y4m \
		-pix_fmt yuv420p -chroma_sample_location topleft topleft.y4m \
		-pix_fmt yuv420p10 -strict -1 -s 38x23 420p10.y4m \
		-pix_fmt yuv420p16 -strict -1 -s 38x23 420p16.y4m \
		-pix_fmt yuv422p12 -strict -1 -s 38x23 422p12.y4m \
		-pix_fmt yuv444p 444.y4m
	for file in *.png *.y4m; do
		./upscale --device cpu --model fast --source render "$file" "large-$file"
	done`

func testFormats(t *testing.T, shell hosttest.Shell) {
	shell.Run(t, compile+`"$REPOSITORY/integrations/c/testdata/raw.c" -o raw $(pkg-config --cflags --libs twofold)`)
	shell.Run(t, inputs)
	for _, c := range []formatCase{
		{format: 1, pixelFormat: "gray", file: "grey.png"},
		{format: 1, depth: 16, pixelFormat: "gray16le", file: "deep-grey.png"},
		{format: 2, pixelFormat: "ya8", file: "grey-alpha.png"},
		{format: 3, pixelFormat: "rgb24", file: "in.png"},
		{format: 3, depth: 16, pixelFormat: "rgb48le", file: "deep.png"},
		{format: 4, pixelFormat: "bgr24", file: "in.png"},
		{format: 5, pixelFormat: "rgba", file: "in.png"},
		{format: 5, pixelFormat: "rgba", file: "alpha.png"},
		{format: 5, depth: 16, pixelFormat: "rgba64le", file: "deep-alpha.png"},
		{format: 6, pixelFormat: "bgra", file: "alpha.png"},
		{format: 7, pixelFormat: "rgba", file: "in.png", device: "0"},
		{format: 8, pixelFormat: "bgra", file: "in.png"},
		{format: 9, pixelFormat: "gray", file: "in.png", filter: "extractplanes=r+g+b,vstack=3"},
		{format: 10, pixelFormat: "gray", file: "alpha.png", filter: "extractplanes=r+g+b+a,vstack=4"},
		{format: 11, pixelFormat: "yuv444p", file: "444.y4m"},
		{format: 12, depth: 12, pixelFormat: "yuv422p12le", file: "422p12.y4m", width: "38"},
		{format: 13, pixelFormat: "yuv420p", file: "420.y4m"},
		{format: 13, pixelFormat: "yuv420p", file: "jpeg.y4m", colour: "1 1 1"},
		{format: 13, pixelFormat: "yuv420p", file: "topleft.y4m", colour: "0 0 2"},
		{format: 14, pixelFormat: "nv12", file: "420.y4m"},
		{format: 15, pixelFormat: "p010le", file: "420p10.y4m", width: "38"},
		{format: 15, depth: 16, pixelFormat: "p016le", file: "420p16.y4m", width: "38"},
	} {
		t.Run(strconv.Itoa(c.format)+" "+c.file, func(t *testing.T) {
			got := shell.Run(t, `
				ffmpeg -v error -y -i "$1" -i "large-$1" -filter_complex "[0] $3 [in]; [1] $3 [want]" \
					-map [in] -pix_fmt "$2" -f rawvideo in.raw \
					-map [want] -pix_fmt "$2" -f rawvideo want.raw
				./raw "$4" "$5" "$6" "$8" 23 $7 <in.raw`,
				c.file, c.pixelFormat, cmp.Or(c.filter, "null"),
				cmp.Or(c.device, "cpu"), strconv.Itoa(c.format), strconv.Itoa(c.depth), cmp.Or(c.colour, "0 0 0"),
				cmp.Or(c.width, "37"))
			if want := shell.Run(t, "cat want.raw"); !bytes.Equal(got, want) {
				t.Errorf("%d bytes differ from the command's %d", len(got), len(want))
			}
		})
	}
}
