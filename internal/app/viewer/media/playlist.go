package media

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The names of the two things to play that are no files.
const (
	Scene = ""
	Stdin = "-"
)

// Playlist is names to step through. It wraps around.
type Playlist struct {
	names []string
	at    int
}

// NewPlaylist lists the given files, and for a folder all that can be played under it, in natural order. No names
// give the scene.
func NewPlaylist(names ...string) (Playlist, error) {
	if len(names) == 0 {
		return Playlist{names: []string{Scene}}, nil
	}
	var list Playlist
	for _, name := range names {
		if info, err := os.Stat(name); name == Stdin || err != nil || !info.IsDir() {
			list.names = append(list.names, name)
			continue
		}
		found := playableUnder(name)
		if len(found) == 0 {
			return list, fmt.Errorf("%s: the folder holds no picture, video or recording", name)
		}
		list.names = append(list.names, found...)
	}
	return list, nil
}

func playableUnder(folder string) []string {
	var found []string
	// What cannot be read cannot be played. The separator makes the walk follow a link to the folder.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
		if playable(path) {
			found = append(found, path)
		}
		return nil
	})
	keys := map[string]string{}
	for _, path := range found {
		keys[path] = naturalKey(path)
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(keys[a], keys[b]) })
	return found
}

var number = regexp.MustCompile(`\d+`)

// naturalKey sorts frame9 before frame10.
func naturalKey(path string) string {
	return number.ReplaceAllStringFunc(strings.ToLower(path), func(digits string) string {
		return fmt.Sprintf("%020s", digits)
	})
}

// Name returns the current name.
func (p Playlist) Name() string { return p.names[p.at] }

// Len returns the number of names.
func (p Playlist) Len() int { return len(p.names) }

// Step returns the list one name further on (1) or back (-1).
func (p Playlist) Step(by int) Playlist {
	p.at = (p.at + by + len(p.names)) % len(p.names)
	return p
}

// Title describes the current name for people.
func (p Playlist) Title() string {
	title := filepath.Base(p.Name())
	switch p.Name() {
	case Scene:
		title = "scene"
	case Stdin:
		title = "standard input"
	}
	if len(p.names) > 1 {
		title += fmt.Sprintf(" (%d of %d)", p.at+1, len(p.names))
	}
	return title
}
