// Package vips decodes and encodes pixels with the user's libvips, by running its program vips.
//
// The caller names the operation, so vips never guesses a format. Each run gets a folder of its own with files of
// fixed names, so nothing that a user has named can be taken for an option.
package vips

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ErrMissing means that there is no vips, or that it was built without an operation.
var ErrMissing = errors.New("needs libvips")

const install = "install it with apt install libvips-tools, dnf install vips-tools, brew install vips, " +
	"or from https://www.libvips.org, and put the program vips on your PATH"

// Error is what vips said when it failed.
type Error string

func (e Error) Error() string { return string(e) }

// Check returns an ErrMissing if there is no vips.
func Check() error {
	if _, err := exec.LookPath("vips"); err != nil {
		return fmt.Errorf("%w: %s", ErrMissing, install)
	}
	return nil
}

// Loader is an operation that decodes a file.
type Loader struct {
	Operation string
	// Extension tells ImageMagick, which magickload calls, the format.
	Extension string
	Options   []string
	// FailsOn lists the warnings that mean that pixels are lost. vips itself overlooks one about the last rows.
	FailsOn []string
	// ToSRGB has the colours converted from another space.
	ToSRGB bool
}

// Load decodes a file.
func (l Loader) Load(ctx context.Context, file []byte) (Image, error) {
	input := "in." + l.Extension
	// With several threads, libvips 8.14 now and then loses a decoder's error, and reports a black picture as sound.
	steps := [][]string{slices.Concat([]string{l.Operation, input, "out.v", "--vips-concurrency=1"}, l.Options)}
	output := "out.v"
	if l.ToSRGB {
		output = "srgb.v"
		steps = append(steps, []string{"colourspace", "out.v", output, "rgb16"})
	}
	result, err := run(ctx, input, [][]byte{file}, output, l.FailsOn, steps...)
	if err != nil {
		return Image{}, err
	}
	return parseImage(result)
}

// Save encodes an image by an operation such as webpsave. The extension is that of its format.
func Save(ctx context.Context, img Image, operation, extension string, options ...string) ([]byte, error) {
	output := "out." + extension
	return run(ctx, "in.v", img.pieces(), output, nil, slices.Concat([]string{operation, "in.v", output}, options))
}

// run writes the pieces of an input, runs vips once for each step, and returns the content of its output.
func run(
	ctx context.Context, input string, pieces [][]byte, output string, failsOn []string, steps ...[]string,
) ([]byte, error) {
	if err := Check(); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "twofold-vips-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := writePieces(filepath.Join(folder, input), pieces); err != nil {
		return nil, err
	}
	for _, arguments := range steps {
		if err := runOnce(ctx, folder, arguments, failsOn); err != nil {
			return nil, err
		}
	}
	return os.ReadFile(filepath.Join(folder, output))
}

func runOnce(ctx context.Context, folder string, arguments, failsOn []string) error {
	var said strings.Builder
	command := exec.CommandContext(ctx, "vips", arguments...)
	command.Dir, command.Stderr = folder, &said
	isMute := func(variable string) bool { return strings.HasPrefix(variable, "VIPS_WARNING=") }
	command.Env = append(slices.DeleteFunc(command.Environ(), isMute), "LC_ALL=C")
	err := command.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return explain(arguments[0], said.String(), err)
	}
	for _, warning := range failsOn {
		if strings.Contains(said.String(), warning) {
			return Error(warning)
		}
	}
	return nil
}

func writePieces(path string, pieces [][]byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		if _, err = file.Write(piece); err != nil {
			break
		}
	}
	return errors.Join(err, file.Close())
}

// explain keeps the first lines of a complaint. The later ones only repeat it.
func explain(operation, said string, exit error) error {
	if strings.Contains(said, "unknown action") {
		return fmt.Errorf("%w with %s, which yours was built without", ErrMissing, operation)
	}
	lines := strings.FieldsFunc(said, func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "VIPS-WARNING") })
	if len(lines) == 0 {
		return Error(exit.Error())
	}
	return Error(strings.Join(lines[:min(len(lines), 2)], "; "))
}
