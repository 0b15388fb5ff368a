package cli

import (
	"strings"
	"testing"

	"twofold/internal/media/imagefile/imagetest"
)

// Package integrations/mpv runs the shaders. These tests are about the command.

func TestAShaderReplacesOnlyAnEarlierShader(t *testing.T) {
	scratch(t)
	expect(t, 0, "--export-shader a.glsl --model fast")
	first := string(imagetest.ReadFile(t, "a.glsl"))
	expect(t, 0, "--export-shader a.glsl --model fast --source compressed")
	second := string(imagetest.ReadFile(t, "a.glsl"))
	if first == second || !strings.Contains(second, "source compressed") {
		t.Error("the second shader did not replace the first")
	}

	edited := second + "// mine\n"
	imagetest.WriteFile(t, []byte(edited), "a.glsl")
	expect(t, 1, "--export-shader a.glsl --model fast", "a.glsl", "--force")
	if string(imagetest.ReadFile(t, "a.glsl")) != edited {
		t.Error("an edited shader was replaced")
	}
	expect(t, 0, "--export-shader a.glsl --model fast --force")
	expectFiles(t, ".", "a.glsl")
}

func TestThePlainShaderAsksForNoExtension(t *testing.T) {
	shader := expect(t, 0, "--export-shader - --model fast").stdout
	for _, part := range []string{"[[", "#define EXTENSIONS", "#define FLOAT16"} {
		if strings.Contains(shader, part) {
			t.Errorf("it holds %q", part)
		}
	}
	if strings.Count(shader, "#define INT8") != strings.Count(shader, "#define PAIRED") {
		t.Error("a pass multiplies its bytes with dot products")
	}
	if !strings.Contains(shader, "//!HOOK MAIN") {
		t.Error("it has no pass")
	}
}

func TestWrongUsesOfExportShader(t *testing.T) {
	scratch(t, "in.png")
	expect(t, 2, "--export-shader a.glsl --model temporal", "temporal", "motion")
	expect(t, 2, "--export-shader a.glsl --shader-form wide", "plain, dot or dot-f32")
	expect(t, 2, "--export-shader a.glsl in.png", "no other input")
	expectFiles(t, ".", "in.png")
}
