// Package batch turns folders and lists of files into tasks, and runs them on all cores within a fixed amount of
// memory.
package batch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"twofold/internal/media/atomicfile"
)

// Task is one input and where its result goes.
type Task struct {
	In, Out string
	err     error // why it cannot be done, if planning already knows
}

// Plan is the work of a run, in the order of the names.
type Plan struct {
	Tasks          []Task
	PassedOver     int // files in a folder that are not of the kind that the run takes
	EarlierResults int // files in a folder that Twofold made from others in it
}

// HeadSize is how much of a file is looked at to tell what it is.
const HeadSize = 512

// Input is a file that a run may take.
type Input struct {
	Path  string
	Head  []byte // up to HeadSize bytes; none if the file cannot be read
	Named bool   // it was named by itself, and not found in a folder
}

// Chooser returns the extension of an input's output, with its dot, or "" to pass over the input.
type Chooser func(Input) string

// New plans to write the results of files and folders into the folder out, which may lie inside one of them. A lone
// folder is mirrored to out itself, and one of several to a folder of its name there. Links are followed. What cannot
// be read becomes a task that fails.
func New(inputs []string, out string, choose Chooser) (Plan, error) {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return Plan{}, err
	}
	outInfo, err := os.Stat(out)
	if err != nil {
		return Plan{}, err
	}
	w := walker{choose: choose, closed: []fs.FileInfo{outInfo}}
	root := &folder{}
	if len(inputs) == 1 {
		info, err := os.Stat(inputs[0])
		if err != nil {
			return Plan{}, err
		}
		if os.SameFile(info, outInfo) {
			return Plan{}, fmt.Errorf("%s: the output folder is the input folder", out)
		}
		root = w.enter(inputs[0], info)
	} else {
		for _, path := range withoutRepeats(inputs) {
			w.add(root, path, true)
		}
	}
	plan := Plan{PassedOver: w.passedOver, EarlierResults: markEarlierResults(w.files)}
	plan.Tasks = root.tasks(out)
	plan.failSharedOutputs()
	return plan, nil
}

func withoutRepeats(paths []string) (distinct []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		if clean := filepath.Clean(path); !seen[clean] {
			seen[clean] = true
			distinct = append(distinct, path)
		}
	}
	return distinct
}

// folder holds what goes into one folder of the output.
type folder struct {
	name    string
	files   []*file
	folders []*folder
	failed  []Task // what could not be looked at
}

// file is an input that the run takes, unless it turns out to be an earlier result.
type file struct {
	Input
	size          int64
	extension     string // of its output
	earlierResult bool
}

type walker struct {
	choose Chooser
	// closed are the folders not to enter: the output, and those on the way here, which a link could lead back to.
	closed     []fs.FileInfo
	files      []*file
	passedOver int
}

func (w *walker) enter(path string, info fs.FileInfo) *folder {
	absolute, _ := filepath.Abs(path) // so that "." has a name
	f := &folder{name: filepath.Base(absolute)}
	entries, err := os.ReadDir(path)
	if err != nil {
		f.failed = append(f.failed, Task{In: path, err: err})
	}
	w.closed = append(w.closed, info)
	for _, entry := range entries {
		if !atomicfile.IsScratch(entry.Name()) {
			w.add(f, filepath.Join(path, entry.Name()), false)
		}
	}
	w.closed = w.closed[:len(w.closed)-1]
	return f
}

// add puts a file or a folder into parent.
func (w *walker) add(parent *folder, path string, named bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		parent.failed = append(parent.failed, Task{In: path, err: explainMissing(path, err)})
	case info.IsDir():
		if !slices.ContainsFunc(w.closed, func(closed fs.FileInfo) bool { return os.SameFile(closed, info) }) {
			parent.folders = append(parent.folders, w.enter(path, info))
		}
	case !info.Mode().IsRegular() && named:
		parent.failed = append(parent.failed, Task{In: path, err: errors.New("a pipe must be the only input")})
	case !info.Mode().IsRegular():
		w.passedOver++
	default:
		f := &file{Input: Input{Path: path, Head: readHead(path), Named: named}, size: info.Size()}
		f.extension = w.choose(f.Input)
		if f.extension == "" {
			w.passedOver++
			return
		}
		f.Head = nil // a folder may hold a million files
		parent.files = append(parent.files, f)
		w.files = append(w.files, f)
	}
}

// explainMissing names a dangling link as the cause. It may have led to a whole folder, on a disk that is not mounted.
func explainMissing(path string, err error) error {
	if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it is a link to %s, which does not exist", target)
	}
	return err
}

func readHead(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // its task, if it gets one, will say why
	}
	defer file.Close()
	head := make([]byte, HeadSize)
	n, _ := io.ReadFull(file, head)
	return head[:n]
}

// tasks returns the work for a folder and for those inside it.
func (f *folder) tasks(out string) []Task {
	tasks := f.failed
	var folderNames []string
	for _, inner := range f.folders {
		folderNames = append(folderNames, inner.name)
		tasks = append(tasks, inner.tasks(filepath.Join(out, inner.name))...)
	}
	files := slices.DeleteFunc(f.files, func(input *file) bool { return input.earlierResult })
	for i, name := range outputNames(files, folderNames) {
		tasks = append(tasks, Task{In: files[i].Path, Out: filepath.Join(out, name)})
	}
	return tasks
}

// failSharedOutputs fails a task whose output is that of an earlier one, as through a link in the output folder.
func (p Plan) failSharedOutputs() {
	takenBy := map[string]string{}
	for i, task := range p.Tasks {
		if task.err != nil {
			continue
		}
		place := atomicfile.Resolve(task.Out)
		if other, taken := takenBy[place]; taken {
			p.Tasks[i].err = fmt.Errorf("its output %s would replace that of %s", task.Out, other)
		} else {
			takenBy[place] = task.In
		}
	}
}

// Shard returns share k of n, counted from 1: every n-th task. Output names were given before, so the shares together
// make exactly the whole.
func (p Plan) Shard(k, n int) Plan {
	all := p.Tasks
	p.Tasks = nil
	for i := k - 1; i < len(all); i += n {
		p.Tasks = append(p.Tasks, all[i])
	}
	return p
}
