package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"twofold/internal/media/imagefile/imagetest"
)

// tree enters a new folder that holds the given files, each with its name as its content.
func tree(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		imagetest.WriteFile(t, []byte(name), name)
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

// plan takes every file but those that end in .db. The last of the names is the output.
func plan(t *testing.T, line string) Plan {
	t.Helper()
	names := strings.Fields(line)
	p, err := New(names[:len(names)-1], names[len(names)-1], func(input Input) string {
		if bytes.HasSuffix(input.Head, []byte(".db")) {
			return ""
		}
		return ".png"
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFolderIsMirrored(t *testing.T) {
	tree(t, "in/a.png", "in/a.JPG", "in/Thumbs.db", "in/sub/b.webp", "in/out/old.png", "far/c.bmp",
		"in/.twofold-partial-1.png", "in/.twofold-resume-1/piece.png")
	link(t, "..", "in/sub/loop")
	link(t, "../far", "in/link")
	want := Plan{PassedOver: 1, Tasks: []Task{
		{In: "in/link/c.bmp", Out: "in/out/link/c.png"},
		{In: "in/sub/b.webp", Out: "in/out/sub/b.png"},
		{In: "in/a.JPG", Out: "in/out/a.JPG.png"},
		{In: "in/a.png", Out: "in/out/a.png.png"},
	}}
	if got := plan(t, "in in/out"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestSeveralInputsKeepTheirNames(t *testing.T) {
	tree(t, "a/x.jpg", "b/x.jpg", "y.jpg", "out/old.png")
	want := Plan{Tasks: []Task{
		{In: "b/x.jpg", Out: "out/b/x.png"},
		{In: "a/x.jpg", Out: "out/x.jpg.png"},
		{In: "b/x.jpg", Out: "out/x.jpg.2.png"},
		{In: "y.jpg", Out: "out/y.png"},
	}}
	if got := plan(t, "a/x.jpg b/x.jpg y.jpg ./y.jpg b out out"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestTasksThatCannotBeDone(t *testing.T) {
	tree(t, "in/a/x.png", "in/b/x.png", "out/a/other.png")
	link(t, "/unmounted/disk", "in/holiday")
	link(t, "a", "out/b")
	tasks := plan(t, "in out").Tasks
	for i, want := range []string{"a link to /unmounted/disk", "<nil>", "would replace that of in/a/x.png"} {
		if got := fmt.Sprint(tasks[i].err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", tasks[i].In, got, want)
		}
	}
}

func TestNamesNeverCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	part := func() string { return []string{".png", ".PNG", ".jpg", ".2", ""}[random.IntN(5)] }
	for range 2000 {
		var files []*file
		for range 8 {
			files = append(files, &file{Input: Input{Path: "a" + part() + part() + part()}, extension: part()})
		}
		folder := "a" + part() + part()
		seen := map[string]bool{strings.ToLower(folder): true}
		names := outputNames(files, []string{folder})
		for _, name := range names {
			if seen[strings.ToLower(name)] {
				t.Fatalf("beside the folder %s, the names are %q", folder, names)
			}
			seen[strings.ToLower(name)] = true
		}
	}
}

func TestShardsMakeTheWhole(t *testing.T) {
	tree(t, "in/a.jpg", "in/a.png", "in/b.png", "in/c.png", "in/d.png")
	whole := plan(t, "in out")
	got := slices.Concat(whole.Shard(1, 3).Tasks, whole.Shard(2, 3).Tasks, whole.Shard(3, 3).Tasks)
	if all := whole.Tasks; !slices.Equal(got, []Task{all[0], all[3], all[1], all[4], all[2]}) {
		t.Errorf("got %+v", got)
	}
}

// scale weighs a task by the length of its name, and notes the most that was in work.
type scale struct {
	mutex            sync.Mutex
	held, most, done int64
}

func (*scale) Weigh(task Task) int64 { return int64(len(task.In)) * budget / 4 }

func (s *scale) Do(_ context.Context, task Task) error {
	change := func(by int64) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.held += by
		s.most = max(s.most, s.held)
	}
	weight := min(s.Weigh(task), budget)
	change(weight)
	time.Sleep(time.Second)
	change(-weight)
	if task.In == "x" {
		return errors.New("bad")
	}
	return nil
}

func (s *scale) finished() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.done++
}

func TestRunOverlapsWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var plan Plan
		for _, name := range strings.Fields("a x b c enormous d e f g h") {
			plan.Tasks = append(plan.Tasks, Task{In: name, Out: filepath.Join(t.TempDir(), name)})
		}
		worker, start := &scale{}, time.Now()
		failures := plan.Run(t.Context(), worker, worker.finished)
		if rounds := time.Since(start) / time.Second; rounds != 4 || worker.most != budget || worker.done != 10 {
			t.Errorf("%d tasks in %d rounds, with %d pixels in work", worker.done, rounds, worker.most)
		}
		if len(failures) != 1 || failures[0].In != "x" {
			t.Errorf("failures %v", failures)
		}
	})
}
