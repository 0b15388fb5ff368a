package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/seal"
	"twofold/internal/mpv"
	"twofold/internal/network/model"
	"twofold/rr/weights"
)

// shaderStart opens every exported shader.
const shaderStart = "// Twofold, a neural 2x upscaler, as a user shader for mpv and for ffmpeg's libplacebo filter.\n"

// exportShader writes the model as a user shader, under the same rules as any other output. It needs no device.
func (c *command) exportShader(ctx context.Context) (err error) {
	if c.modelFile, err = weights.Read(c.model); err != nil {
		return err
	}
	m, err := model.Parse(c.modelFile)
	if err != nil {
		return err
	}
	parameters := model.Parameters{Source: model.Source(c.source), Strength: *cmp.Or(c.strength, &m.DefaultStrength)}
	shader, err := mpv.Shader(m, parameters, c.shaderForm)
	if errors.Is(err, mpv.ErrTemporal) || errors.Is(err, mpv.ErrFormat1) {
		return usagef("%s: %w", c.model, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.model, err)
	}
	if c.strength != nil && !m.HasStrength() {
		c.noteIdle("strength", idleFlags["strength"])
	}

	c.output = c.shaderTo
	j := newJob(ctx, c)
	defer j.close()
	if err := j.writeShader(shader); err != nil || !c.json {
		return err
	}
	return printJSON(j.jsonStream(), map[string]any{"output": c.output, "model": c.model, "form": c.shaderForm})
}

// writeShader writes the output: comments that say what the shader is, and then the shader.
func (j *job) writeShader(shader string) error {
	t := &task{job: j, in: pipe, out: j.output}
	if err := t.settleOutput(""); err != nil {
		return err
	}
	if t.out != pipe {
		atomicfile.RemoveLeftovers(t.out)
	}
	settings := fmt.Sprintf("source %s%s, %s form", j.source, j.strengthText, j.shaderForm)
	if err := t.claim(seal.NewInput(), settings); err != nil {
		return err
	}
	return t.write(func(w io.Writer) error {
		// A player takes "//!" for a command wherever it stands. The name has no slash, and is quoted in ASCII.
		// The seal does not cover the four bytes after it.
		const layout = "%s// %s ---\n// Model %+q (%08x), %s.\n\n%s"
		_, err := fmt.Fprintf(w, layout, shaderStart, t.blank, filepath.Base(j.model), j.modelSum, settings, shader)
		return err
	})
}

// isShader reports whether a file starts as an exported shader does.
func isShader(file io.ReaderAt) bool {
	start := make([]byte, len(shaderStart))
	n, _ := file.ReadAt(start, 0) // a shorter file is none
	return bytes.Equal(start[:n], []byte(shaderStart))
}
