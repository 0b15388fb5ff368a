// Package manual makes the manual's tables and its plot from saved results. A page asks for a table with two comments:
//
//	<!-- results: NAME -->
//	<!-- end of results -->
//
// and whatever stands between them is replaced. The names are the keys of tables.
package manual

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"twofold/bench/internal/report"
)

// Where things lie in the repository.
const (
	resultsPattern = "bench/results/*.json"
	pagesPattern   = "docs/*.md"
	plotPath       = "docs/images/quality-time.svg"
)

// Stale returns, by path, what each file that is out of date should hold. The built-in models are named in their order.
func Stale(root string, builtIn []string) (map[string][]byte, error) {
	saved := find(root, resultsPattern)
	if len(saved) == 0 {
		return nil, fmt.Errorf("%s: no saved results", filepath.Join(root, path.Dir(resultsPattern)))
	}
	r, err := report.ReadComparable(saved)
	if err != nil {
		return nil, err
	}
	wanted := map[string][]byte{}
	if wanted[filepath.Join(root, plotPath)], err = Plot(r, HeadlineAxes); err != nil {
		return nil, err
	}
	for _, page := range append(find(root, pagesPattern), filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			return nil, err
		}
		if wanted[page], err = (results{r, builtIn}).fill(string(text)); err != nil {
			return nil, fmt.Errorf("%s: %w", page, err)
		}
	}
	maps.DeleteFunc(wanted, func(file string, contents []byte) bool {
		present, err := os.ReadFile(file)
		return err == nil && bytes.Equal(present, contents)
	})
	return wanted, nil
}

// find returns the files under root that match a constant pattern, by name.
func find(root, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(root), pattern) // the one error is a malformed pattern
	for i := range paths {
		paths[i] = filepath.Join(root, paths[i])
	}
	return paths
}

var opening = regexp.MustCompile(`(?m)^<!-- results: (.*) -->\n`)

const closing = "<!-- end of results -->"

// fill returns a page with all of its tables made anew.
func (r results) fill(page string) ([]byte, error) {
	var filled []byte
	for {
		match := opening.FindStringSubmatchIndex(page)
		if match == nil {
			return append(filled, page...), nil
		}
		name := page[match[2]:match[3]]
		if tables[name] == nil {
			known := strings.Join(slices.Sorted(maps.Keys(tables)), ", ")
			return nil, fmt.Errorf("no table is called %q: there are %s", name, known)
		}
		old, rest, closed := strings.Cut(page[match[1]:], closing)
		if !closed || opening.MatchString(old) {
			return nil, errors.New("the table " + name + " lacks its " + closing)
		}
		t := tables[name](r)
		if len(t.Rows) == 0 {
			return nil, fmt.Errorf("no saved result belongs in the table %s", name)
		}
		t.Title += ":"
		filled = fmt.Appendf(filled, "%s%s%s", page[:match[1]], t, closing)
		page = rest
	}
}
