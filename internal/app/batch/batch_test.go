package batch

import (
	"context"
	"errors"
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

	"twofold/internal/media/imagefile"
	"twofold/internal/media/imagefile/imagetest"
)

// tree enters a new folder that holds the given files. Those whose name has "gif" start like one.
func tree(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		content := "text"
		if strings.Contains(name, "gif") {
			content = "GIF89a"
		}
		imagetest.WriteFile(t, []byte(content), name)
	}
}

func walk(t *testing.T, in, out string) Plan {
	t.Helper()
	plan, err := Walk(in, out, imagefile.PNG)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestWalk(t *testing.T) {
	tree(t, "in/a.png", "in/a.JPG", "in/._a.png", "in/Thumbs.db", "in/unnamed-gif", "in/sub/b.webp", "in/out/old.png", "far/c.bmp")
	if err := errors.Join(os.Symlink("..", "in/sub/loop"), os.Symlink("../far", "in/link")); err != nil {
		t.Fatal(err)
	}
	want := Plan{PassedOver: 2, Tasks: []Task{
		{In: "in/link/c.bmp", Out: "in/out/link/c.png"},
		{In: "in/sub/b.webp", Out: "in/out/sub/b.png"},
		{In: "in/a.JPG", Out: "in/out/a.JPG.png"},
		{In: "in/a.png", Out: "in/out/a.png.png"},
		{In: "in/unnamed-gif", Out: "in/out/unnamed-gif.png"},
	}}
	if got := walk(t, "in", "in/out"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	tree(t, "in/a.png", "in/in/a.png")
	if _, err := Walk("in", "./in/", imagefile.PNG); err == nil {
		t.Error("a folder may be written onto itself")
	}
	tasks := walk(t, "in", ".").Tasks
	if len(tasks) != 2 || tasks[0].Out != "in/a.png" || tasks[0].err == nil || tasks[1].err != nil {
		t.Errorf("got %+v", tasks)
	}
}

func TestNamesNeverCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{".png", ".PNG", ".jpg", ".2", ""}
	for range 2000 {
		var all []string
		for range 8 {
			all = append(all, "a"+parts[random.IntN(5)]+parts[random.IntN(5)]+parts[random.IntN(5)])
		}
		slices.Sort(all)
		all = slices.Compact(all)
		folder := random.IntN(len(all))
		seen := map[string]bool{strings.ToLower(all[folder]): true}
		names := outputNames(slices.Concat(all[:folder], all[folder+1:]), all[folder:folder+1], ".png")
		for _, name := range names {
			if seen[strings.ToLower(name)] {
				t.Fatalf("%q beside the folder %s gives %q", all, all[folder], names)
			}
			seen[strings.ToLower(name)] = true
		}
	}
}

func TestShardsMakeTheWhole(t *testing.T) {
	tree(t, "in/a.jpg", "in/a.png", "in/b.png", "in/c.png", "in/d.png")
	whole := walk(t, "in", "out")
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
