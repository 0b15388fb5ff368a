package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// inputs makes the files that the pages' commands take for granted.
const inputs = `
convert samples/small.png -resize 48x32! in.png
convert in.png photo.jpg
convert in.png -resize 32x32! texture.png
mkdir photos
cp in.png photo.jpg texture.png photos
ffmpeg -v error -f lavfi -i testsrc=48x32:rate=10 -f lavfi -i sine \
  -t 0.3 -pix_fmt yuv420p clip.mp4 -t 0.3 -pix_fmt yuv420p clip.y4m
`

func bash(t *testing.T, folder string, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", append([]string{"-e", "-o", "pipefail"}, arguments...)...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// TestCommands runs each page's sh blocks as one script, in a copy of the repository.
func TestCommands(t *testing.T) {
	tree, bin := t.TempDir(), t.TempDir()
	bash(t, "..", "-c", `go build -o "$1" ./cmd/upscale; cp -R -- * "$0"`, tree, bin)
	bash(t, tree, "-c", inputs)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	for _, path := range pageNames(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var script strings.Builder
			for _, b := range readPage(t, path).blocks {
				switch {
				case b.language == "" || b.language == "bash" || b.language == "shell" || b.language == "console":
					t.Errorf("mark this block as sh, which is run, or as text:\n%s", b.text)
				case b.language == "sh" && b.excused:
					bash(t, tree, "-nc", b.text)
				case b.language == "sh":
					script.WriteString(b.text)
				}
			}
			if script.Len() > 0 {
				bash(t, t.TempDir(), "-xc", `cp -R "$0"/. .`+"\n"+script.String(), tree)
			}
		})
	}
}
