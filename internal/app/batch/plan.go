// Package batch turns a folder of pictures into tasks, and runs them on all
// cores within a fixed amount of memory.
package batch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"twofold/internal/media/atomicfile"
	"twofold/internal/media/imagefile"
)

// Task is one picture and where its result goes.
type Task struct {
	In, Out string
	err     error // why it cannot be done, if planning already knows
}

// Plan is the work that a folder holds, in the order of its names.
type Plan struct {
	Tasks      []Task
	PassedOver int // files that are no pictures
}

// Walk plans to mirror the pictures under in to out, which may lie inside it.
// Links are followed. What cannot be read becomes a task that fails.
func Walk(in, out string, format imagefile.Format) (Plan, error) {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return Plan{}, err
	}
	inInfo, inErr := os.Stat(in)
	outInfo, outErr := os.Stat(out)
	if err := errors.Join(inErr, outErr); err != nil {
		return Plan{}, err
	}
	if os.SameFile(inInfo, outInfo) {
		return Plan{}, fmt.Errorf("%s: the output folder is the input folder", out)
	}
	w := walker{extension: "." + string(format)}
	w.folder(in, out, []fs.FileInfo{outInfo, inInfo})
	w.protectInputs()
	return w.Plan, nil
}

type walker struct {
	Plan
	extension string
}

// folder plans one folder. The closed ones are not entered: the output, and
// those on the way here, which a link could lead back to.
func (w *walker) folder(in, out string, closed []fs.FileInfo) {
	entries, err := os.ReadDir(in)
	if err != nil {
		w.Tasks = append(w.Tasks, Task{In: in, err: err})
	}
	var pictures, folders []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(in, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			folders = append(folders, name)
			if !slices.ContainsFunc(closed, func(c fs.FileInfo) bool { return os.SameFile(c, info) }) {
				w.folder(path, filepath.Join(out, name), append(closed, info))
			}
		case (err != nil || info.Mode().IsRegular()) && isPicture(path):
			pictures = append(pictures, name)
		default:
			w.PassedOver++
		}
	}
	for i, name := range outputNames(pictures, folders, w.extension) {
		w.Tasks = append(w.Tasks, Task{In: filepath.Join(in, pictures[i]), Out: filepath.Join(out, name)})
	}
}

// isPicture goes by content, but also believes the name: a picture that is
// damaged from its first byte must be reported and not passed over.
func isPicture(path string) bool {
	if atomicfile.IsPartial(path) {
		return false
	}
	// macOS keeps attributes in files named like the picture with ._ in front.
	if _, named := imagefile.FormatOf(filepath.Ext(path)); named && !strings.HasPrefix(filepath.Base(path), "._") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, imagefile.HeadSize)
	n, _ := io.ReadFull(file, head)
	return imagefile.IsPicture(head[:n])
}

// protectInputs fails the tasks whose output is, by any path, one of the inputs.
func (w *walker) protectInputs() {
	inputs := map[string]bool{}
	for _, task := range w.Tasks {
		inputs[realPath(task.In)] = true
	}
	for i, task := range w.Tasks {
		if path := realPath(task.Out); task.err == nil && path != "" && inputs[path] {
			w.Tasks[i].err = fmt.Errorf("its output would replace the input %s", task.Out)
		}
	}
}

// realPath returns a file's path without links, or "" if it does not exist.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}

// Shard returns share k of n, counted from 1: every n-th task. Output names were
// given before, so the shares together make exactly the whole.
func (p Plan) Shard(k, n int) Plan {
	share := Plan{PassedOver: p.PassedOver}
	for i, task := range p.Tasks {
		if i%n == k-1 {
			share.Tasks = append(share.Tasks, task)
		}
	}
	return share
}
