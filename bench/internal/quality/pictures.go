package quality

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"golang.org/x/sync/errgroup"

	"twofold/bench/internal/protocol"
	"twofold/internal/media/imagefile"
)

// Picture is a file that holds a full-size truth.
type Picture struct {
	Set   string `json:"set"`             // the name of its folder
	Class string `json:"class,omitempty"` // "ui" for ui-chart.png
	Name  string `json:"picture"`
	path  string
}

var classPrefix = regexp.MustCompile(`^([a-z]+)-`)

// List returns the pictures in some folders whose names match a pattern. Other files are passed over.
func List(folders []string, match *regexp.Regexp) ([]Picture, error) {
	var pictures []Picture
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		whole, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		before := len(pictures)
		for _, entry := range entries {
			name := entry.Name()
			_, known := imagefile.FormatOf(filepath.Ext(name))
			if !known || entry.IsDir() || !match.MatchString(name) {
				continue
			}
			p := Picture{Set: filepath.Base(whole), Name: name, path: filepath.Join(folder, name)}
			if class := classPrefix.FindStringSubmatch(name); class != nil {
				p.Class = class[1]
			}
			pictures = append(pictures, p)
		}
		if len(pictures) == before {
			return nil, fmt.Errorf("%s: no pictures to score", folder)
		}
	}
	return pictures, nil
}

// Load reads the picture, which must be at least minSide pixels each way.
func (p Picture) Load(minSide int) (*image.NRGBA, error) {
	picture, err := imagefile.Load(p.path)
	if err != nil {
		return nil, err
	}
	truth := protocol.Truth(picture)
	if size := truth.Rect.Size(); min(size.X, size.Y) < minSide {
		return nil, fmt.Errorf("%s: too small: this measurement needs %d pixels each way", p.path, minSide)
	}
	return truth, nil
}

// inParallel returns work(0) to work(n-1), computed on all cores, or the first error.
func inParallel[T any](ctx context.Context, n int, work func(context.Context, int) (T, error)) ([]T, error) {
	results := make([]T, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			results[i], err = work(ctx, i)
			return err
		})
	}
	return results, group.Wait()
}
