// Package docs tests the manual: its commands run, and its links lead somewhere.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// page is a Markdown file, taken apart.
type page struct {
	prose  string // what is outside the fences
	blocks []block
}

// block is fenced text.
type block struct {
	language, text string
	excused        bool // whether a comment above it says why it is not run
}

var (
	fence   = regexp.MustCompile("(?ms)^( *<!-- not run: [^\n]+ -->\n)? *```(\\w*)\n(.*?)^ *```$")
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	link    = regexp.MustCompile("`[^`]*`|\\]\\(([^)#]*)#?([^)]*)\\)") // code comes first, to be passed over
	notSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

// pageNames returns the paths of the manual's files.
func pageNames(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(names, "../README.md", "../CONTRIBUTING.md")
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{prose: fence.ReplaceAllString(string(text), "")}
	for _, match := range fence.FindAllStringSubmatch(string(text), -1) {
		p.blocks = append(p.blocks, block{excused: match[1] != "", language: match[2], text: match[3]})
	}
	return p
}

// anchors returns the names that GitHub gives the headings.
func (p page) anchors() (names []string) {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestLinks(t *testing.T) {
	for _, path := range pageNames(t) {
		for _, match := range link.FindAllStringSubmatch(readPage(t, path).prose, -1) {
			file, anchor, target := match[1], match[2], path
			if strings.Contains(file, "://") {
				continue
			}
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, anchor)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	readme := readPage(t, "../README.md").prose
	for _, path := range pageNames(t) {
		if name := strings.TrimPrefix(path, "../"); name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}
