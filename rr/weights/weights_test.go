package weights_test

import (
	"bytes"
	"errors"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/rr/weights"
)

func builtIn(t *testing.T, name string) *model.Model {
	t.Helper()
	file, err := weights.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Parse(file)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return m
}

func costOf(t *testing.T, name string) (macs int64) {
	t.Helper()
	pass := plan.NewPass(builtIn(t, name), plan.Form{Format: frame.RGBA8}, image.Pt(1280, 720))
	for _, s := range pass.Stages {
		macs += s.MACs
	}
	return macs
}

func TestBuiltInModelsAreExactAndCostWhatTheirNamesSay(t *testing.T) {
	cost := map[string]int64{}
	for _, name := range weights.Names() {
		cost[name] = costOf(t, name)
	}
	if cost["fast"] >= cost["default"] || cost["default"] >= cost["best"] {
		t.Errorf("fast, default and best do not grow in cost: %v", cost)
	}
	if cost["restore-fast"] > cost["default"] || cost["restore"] > cost["best"] {
		t.Errorf("restore-fast costs more than default, or restore more than best: %v", cost)
	}
}

// Every Vulkan device can bind 128 MiB.
func TestDefaultRuns720pUntiledIn128MiB(t *testing.T) {
	for _, format := range []frame.Format{frame.RGBA8, frame.RGBA16, {Layout: frame.YCbCr420, Depth: 10}} {
		pass := plan.NewPass(builtIn(t, "default"), plan.Form{Format: format}, image.Pt(1280, 720))
		if bytes := pass.Bytes; bytes > 128<<20 {
			t.Errorf("%+v: %d bytes", format, bytes)
		}
	}
}

func write(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my model.safetensors")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadsAFileOrNamesItAndTheCause(t *testing.T) {
	file, err := model.Random(1, 1, "b").Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := weights.Read(write(t, file)); err != nil || !bytes.Equal(got, file) {
		t.Errorf("read %d of %d bytes; error %v", len(got), len(file), err)
	}
	for path, cause := range map[string]string{
		write(t, nil):                                "cut off",
		write(t, file[:len(file)/2]):                 "cut off",
		write(t, []byte("<html>Not Found</html>")):   "not a Twofold model file",
		write(t, make([]byte, model.MaxFileBytes+9)): "larger than 16 MiB",
		t.TempDir(): "directory",
		"defualt":   "not one of fast, default, best",
	} {
		_, err := weights.Read(path)
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want the path and %q", path, err, cause)
		}
	}
	if _, err := weights.Read("defualt"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}
