package mpv

import (
	"image"
	"testing"

	"twofold/integrations/internal/hosttest"
	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile/imagetest"
)

// screenshotScript saves what the window shows of the first frame.
const screenshotScript = `
mp.register_event("playback-restart", function()
    mp.commandv("screenshot-to-file", "shown.png", "window")
    mp.command("quit")
end)`

// player is Debian's mpv with one of its renderers. conda-forge's mpv cannot open a window.
type player struct {
	shell hosttest.Shell
	flags string
}

// show returns a file's pixels as mpv shows them in a window of a size, with a shader or with "" for none. It leaves
// them in shown.png too.
func (p player) show(t *testing.T, file, shader, window string) []byte {
	t.Helper()
	shown := p.shell.Run(t, `
		rm -f shown.png
		device=$(upscale --list-devices --json | grep -om1 'llvmpipe[^"]*')
		xvfb-run --auto-servernum mpv --no-config --terminal=yes --msg-level=all=error `+p.flags+` \
			--gpu-sw --vulkan-device="$device" --no-osc --osd-level=0 --no-border --geometry="$3" \
			--dither-depth=no --screenshot-high-bit-depth=no --pause --script=screenshot.lua \
			--glsl-shaders="$2" "$1" >&2
		cat shown.png`, file, shader, window)
	return imagetest.Pixels(t, shown, "")
}

// upscaled returns the pixels that the command makes of a file, with the settings of the release's fast shader.
func (p player) upscaled(t *testing.T, file string) []byte {
	t.Helper()
	large := p.shell.Run(t, `upscale --device cpu --model fast --source compressed "$1" -`, file)
	return imagetest.Pixels(t, large, "")
}

func (p player) expectUpscaled(t *testing.T, shader string) {
	t.Helper()
	want := p.upscaled(t, "in.png")
	if _, largest := imagetest.Difference(t, p.show(t, "in.png", shader, "134x90"), want); largest != 0 {
		t.Errorf("the window differs from what upscale gives, by up to %v", largest)
	}
}

// expectUpscaledVideo takes mpv's own RGB, from a window of the video's size, for what the network is given.
func (p player) expectUpscaledVideo(t *testing.T, shader string) {
	t.Helper()
	// With any hook, even one that does not run, the picture passes through one more texture and is rounded there.
	small := p.show(t, "clip.mp4", "", "64x48")
	if mean, largest := imagetest.Difference(t, p.show(t, "clip.mp4", shader, "64x48"), small); largest > 1 {
		t.Errorf("in a window of the video's size, the shader changed pixels by %v, and up to %v", mean, largest)
	}
	want := p.upscaled(t, "shown.png")
	mean, _ := imagetest.Difference(t, p.show(t, "clip.mp4", shader, "128x96"), want)
	if mean > 0.25 {
		t.Errorf("the window differs from what upscale gives, by %v on average", mean)
	}
}

func TestMPV(t *testing.T) {
	shell := newShell(t)
	for _, tool := range []string{"mpv", "xvfb-run", "ffmpeg"} {
		testenv.Tool(t, tool)
	}
	shell.Save(t, "screenshot.lua", []byte(screenshotScript))
	savePNG(t, shell, "in.png", picture(image.Pt(67, 45)))
	shell.Run(t, `ffmpeg -v error -i "$REPOSITORY/samples/small.png" -s 64x48 -pix_fmt yuv420p -aspect 4:3 clip.mp4`)

	t.Run("gpu-next on Vulkan", func(t *testing.T) {
		p := player{shell, "--vo=gpu-next --gpu-context=x11vk"}
		p.expectUpscaled(t, "twofold-fast-dot.glsl")
		p.expectUpscaledVideo(t, "twofold-fast-dot.glsl")
	})
	t.Run("gpu on OpenGL, with textures of integers", func(t *testing.T) {
		p := player{shell, "--vo=gpu --gpu-context=x11egl --fbo-format=rgba16"}
		p.expectUpscaled(t, "twofold-fast.glsl")
		p.expectUpscaledVideo(t, "twofold-fast.glsl")
	})
}
