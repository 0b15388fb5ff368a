package cli

import (
	"bytes"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"twofold/internal/app/batch"
	"twofold/internal/media/imagefile"
	"twofold/internal/media/imagefile/imagetest"
)

// snapshot returns the content of every file under the working folder.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = string(imagetest.ReadFile(t, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// expectKept runs a command line that must fail and change nothing.
func expectKept(t *testing.T, status int, line string, messages ...string) {
	t.Helper()
	before := snapshot(t)
	if expect(t, status, line, messages...); !maps.Equal(before, snapshot(t)) {
		t.Errorf("%s changed a file", line)
	}
}

func TestOtherPeoplesFilesAreKept(t *testing.T) {
	scratch(t, "photos/a.png", "p.jpg", "p.png")
	imagetest.WriteFile(t, []byte("a year of notes"), "notes.txt")
	expect(t, exitOK, "photos large")
	lines := [][2]string{
		{"large photos", "photos/a.png"},
		{"p.jpg .", "p.png"},
		{"p.jpg new.png --record notes.txt", "notes.txt"},
	}
	for _, c := range lines {
		expectKept(t, exitFailure, c[0], c[1]+" is kept: Twofold did not make it; --force")
	}
	for _, c := range lines {
		before := imagetest.ReadFile(t, c[1])
		if expect(t, exitOK, c[0]+" --force"); bytes.Equal(before, imagetest.ReadFile(t, c[1])) {
			t.Errorf("%s --force kept %s", c[0], c[1])
		}
	}
}

func TestNotEvenForceReplacesAnInput(t *testing.T) {
	scratch(t, "in/a.png", "in/in/a.png", "in/in/in/a.png")
	imagetest.WriteFile(t, imagetest.ReadFile(t, cheap[len(cheap)-1]), "model")
	if err := os.Link("in/a.png", "twin.png"); err != nil {
		t.Fatal(err)
	}
	expectKept(t, exitFailure, "in/a.png twin.png --force", "would replace the input")
	expectKept(t, exitFailure, "in/in in --force --shard 1/2", "in/in/a.png would replace the input")
	expectKept(t, exitFailure, "in/a.png model -f png -n model --force", "would replace the input")
	for _, recording := range []string{"in/a.png", "twin.png", "out/a.png", "out/in/../a.png"} {
		expectKept(t, exitUsage, "in out --force --record "+recording, "of its own")
	}
	expectKept(t, exitUsage, "in/a.png out/ --record out/a.png", "of its own")
}

func TestEditedResultsAreKept(t *testing.T) {
	fixtures, _ := filepath.Abs("testdata")
	scratch(t, "a.png")
	for _, format := range ownFormats {
		out := "out." + format
		expect(t, exitOK, "a.png "+out)
		unsealed := imagetest.ReadFile(t, fixtures, "unsealed."+format) // from the first release
		for _, result := range [][]byte{imagetest.ReadFile(t, out), unsealed} {
			imagetest.WriteFile(t, result, out)
			expect(t, exitOK, "a.png "+out)

			imagetest.WriteFile(t, result, out)
			imagetest.Convert(t, nil, out+" -crop 3x3+0+0 +repage "+out) // it keeps comments
			expectKept(t, exitFailure, "a.png "+out, out+" is kept")

			imagetest.WriteFile(t, result, out)
			imagetest.ExifTool(t, "-overwrite_original", "-XMP:Title=Mine", out)
			expectKept(t, exitFailure, "a.png "+out, out+" is kept: it was changed")
		}
	}
}

// A reader is asked for the input only after the output has been checked.
type savesWhileRead struct {
	*bytes.Reader
	save func()
}

func (s savesWhileRead) Read(p []byte) (int, error) {
	if s.Len() < int(s.Size()) {
		s.save()
	}
	return s.Reader.Read(p)
}

func TestFileThatAppearsDuringTheWorkIsKept(t *testing.T) {
	scratch(t, "a.png")
	input := savesWhileRead{bytes.NewReader(imagetest.ReadFile(t, "a.png")), func() {
		imagetest.WriteFile(t, []byte("mine"), "b.png")
	}}
	var said strings.Builder
	status := Run(t.Context(), append(slices.Clone(cheap), "-", "b.png"), input, nil, &said)
	if status != exitFailure || string(imagetest.ReadFile(t, "b.png")) != "mine" {
		t.Errorf("exit status %d; it said %q", status, &said)
	}
}

// world is a tree of files that a user and Twofold take turns to change.
type world struct {
	*testing.T
	random  *rand.Rand
	results map[string]bool // the content of every file that Twofold wrote, whole or cut off
}

func (w world) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

func (w world) folder() string { return w.pick("a", "b", "a/b", "a/c") }

func (w world) name() string {
	return filepath.Join(w.folder(), w.pick("1", "2", "3")+w.pick(".png", ".png", ".jpg"))
}

func (w world) existing() string { return w.pick(slices.Sorted(maps.Keys(snapshot(w.T)))...) }

// meddle does what a user might: save, copy, swap or add to a picture, or cut off a result.
func (w world) meddle() {
	first, second := w.existing(), w.existing()
	content := imagetest.ReadFile(w.T, first)
	switch w.random.IntN(5) {
	case 0:
		imagetest.WriteFile(w.T, content, w.name())
	case 1:
		imagetest.WriteFile(w.T, imagetest.ReadFile(w.T, second), first)
		imagetest.WriteFile(w.T, content, second)
	case 2:
		imagetest.WriteFile(w.T, append(content, "my own notes"...), first)
	case 3:
		if w.results[string(content)] && imagefile.IsPicture(content) {
			cut := content[:len(content)-1]
			w.results[string(cut)] = true
			imagetest.WriteFile(w.T, cut, first)
		}
	default:
		save(w.T, w.name(), imagetest.Gradient(2+w.random.IntN(3), 2+w.random.IntN(3), w.random.IntN(50)))
	}
}

// run does a random job, and reports whether it succeeded.
func (w world) run() bool {
	flags := w.pick("", "-f same ", "--metadata none ") + w.pick("--size 6x5", "--size 7x5")
	names := w.pick(
		w.folder()+" "+w.folder(),
		w.folder()+" "+w.folder()+" --record "+w.name(),
		w.existing()+" "+w.name(),
		w.existing()+" "+w.existing()+" "+w.folder()+"/",
	)
	before := snapshot(w.T)
	tasks := w.tasksOf(strings.Fields(names), flags)
	got := piped(w.T, nil, strings.Fields(names+" "+flags)...)
	after := snapshot(w.T)
	for name, content := range before {
		if after[name] != content && !w.results[content] {
			w.Fatalf("%s %s changed %s, which Twofold did not write", names, flags, name)
		}
	}
	for name, content := range after {
		if content != before[name] {
			w.results[content] = true
		}
	}
	if got.status == exitOK {
		w.expectCurrentOutputs(tasks, flags)
	}
	return got.status == exitOK
}

// tasksOf returns the inputs and outputs that a job's names stand for.
func (w world) tasksOf(names []string, flags string) []batch.Task {
	if i := slices.Index(names, "--record"); i >= 0 {
		names = names[:i]
	}
	inputs, out := names[:len(names)-1], names[len(names)-1]
	if filepath.Ext(out) != "" {
		return []batch.Task{{In: inputs[0], Out: out}}
	}
	s, _ := parse(strings.Fields(flags))
	plan, _ := batch.New(inputs, out, s.chooser(w.Context())) // where there is no plan, the job fails
	return plan.Tasks
}

// expectCurrentOutputs holds each output against a run that starts afresh from its input.
func (w world) expectCurrentOutputs(tasks []batch.Task, flags string) {
	for _, task := range tasks {
		line := "- - " + flags + " -f " + filepath.Ext(task.Out)[1:]
		fresh := piped(w.T, imagetest.ReadFile(w.T, task.In), strings.Fields(line)...)
		if fresh.stdout != string(imagetest.ReadFile(w.T, task.Out)) {
			w.Fatalf("with %s, %s is not the result of %s", flags, task.Out, task.In)
		}
	}
}

func TestRandomJobsOnRandomTrees(t *testing.T) {
	const trees, steps = 25, 20
	successes := 0
	for seed := range uint64(trees) {
		scratch(t, "a/1.png", "a/2.jpg")
		w := world{t, rand.New(rand.NewPCG(seed, 1)), map[string]bool{}}
		for range steps {
			if w.meddle(); w.run() {
				successes++
			}
		}
	}
	if successes < trees*steps/10 || successes > trees*steps*9/10 {
		t.Errorf("%d of %d jobs succeeded, which tries too few cases of one kind", successes, trees*steps)
	}
}
