// Package weights holds the trained models that are built into Twofold, and reads model files.
package weights

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"twofold/internal/network/model"
)

//go:embed *.safetensors
var embedded embed.FS

// Names returns the built-in models for single frames: those for clean inputs, from the quickest to the sharpest, and
// then those that restore worn ones.
func Names() []string { return []string{"fast", "default", "best", "restore-fast", "restore"} }

// TemporalNames returns the built-in models for sequences of rendered frames, the quicker first.
func TemporalNames() []string { return []string{"temporal-fast", "temporal"} }

// Read returns the file of a built-in model or, for any other name, the model file at that path. It refuses a file
// that is cut off, is of another kind or version, or holds weights whose sums would not be exact.
func Read(name string) ([]byte, error) {
	builtIn := slices.Concat(Names(), TemporalNames())
	if slices.Contains(builtIn, name) {
		return embedded.ReadFile(name + ".safetensors")
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("model %q is not one of %s: %w", name, strings.Join(builtIn, ", "), err)
	}
	if err != nil {
		return nil, err
	}
	file, err := io.ReadAll(io.LimitReader(f, model.MaxFileBytes+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	if _, err := model.Parse(file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}
