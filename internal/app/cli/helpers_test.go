package cli

import (
	"bytes"
	"encoding/json"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/imagefile/imagetest"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
)

// asCommand is the variable that makes the test binary act as upscale.
const asCommand = "TWOFOLD_TEST_AS_COMMAND"

// cheap holds the flags for the smallest network that there is, on the CPU.
// These tests are about files, and not about what a network learned.
var cheap []string

// plain is the flag for a network that adds nothing to the interpolation.
var plain string

// ownFormats are those that need no other program.
var ownFormats = []string{"png", "jpg", "webp", "gif", "tiff"}

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Main())
	}
	folder, err := os.MkdirTemp("", "cli")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	store := func(name string, m *model.Model) string {
		file, err := m.Marshal()
		if path := filepath.Join(folder, name); err == nil && os.WriteFile(path, file, 0o600) == nil {
			return path
		}
		panic("cannot store the tests' model")
	}
	ends := []model.Shape{{Name: "gather", Kind: model.Gather}, {Name: "head", Kind: model.Head}}
	blank, err := model.New(exact.Format2, 2, ends)
	if err != nil {
		panic(err)
	}
	cheap = []string{"--device", "cpu", "--model", store("cheap", model.Random(1, 2, ""))}
	plain = "--model " + store("blank", blank)
	testenv.Main(m)
}

// outcome is what a run of the command gave.
type outcome struct {
	status         int
	stdout, stderr string
}

// piped runs the command with the cheap network, unless args name another.
func piped(t *testing.T, stdin []byte, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), slices.Concat(cheap, args), bytes.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// expect runs a command line, split at spaces, and checks its status and its messages.
func expect(t *testing.T, status int, line string, messages ...string) outcome {
	t.Helper()
	got := piped(t, nil, strings.Fields(line)...)
	got.check(t, status, messages...)
	return got
}

func (o outcome) check(t *testing.T, status int, messages ...string) {
	t.Helper()
	if o.status != status {
		t.Fatalf("exit status %d, want %d; it said: %s", o.status, status, o.stderr)
	}
	for _, message := range messages {
		if !strings.Contains(o.stderr, message) {
			t.Errorf("it said %q, which lacks %q", o.stderr, message)
		}
	}
}

func decodeJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

// scratch enters an empty folder and puts a 20x12 picture under each name.
func scratch(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i, name := range names {
		save(t, name, imagetest.Gradient(20, 12, 10+i))
	}
}

func save(t *testing.T, name string, img image.Image) {
	t.Helper()
	imagetest.WriteFile(t, nil, name)
	if err := imagefile.Save(name, img); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name string) image.Image {
	t.Helper()
	img, err := imagefile.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func expectSameFiles(t *testing.T, a, b string) {
	t.Helper()
	if !bytes.Equal(imagetest.ReadFile(t, a), imagetest.ReadFile(t, b)) {
		t.Errorf("%s and %s differ", a, b)
	}
}

// expectFiles checks that a folder holds these files and no others, hidden ones included.
func expectFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, path)
		}
		return err
	})
	if slices.Sort(got); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s holds %q, want %q (%v)", folder, got, want, err)
	}
}
