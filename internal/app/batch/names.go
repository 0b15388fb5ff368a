package batch

import (
	"fmt"
	"path/filepath"
	"strings"
)

// outputNames gives the files that go into one folder distinct names, with their new extensions. Files that would
// share a name all keep their old extension too (a.jpg.png, a.png.png). Letter case does not count, as on many file
// systems.
func outputNames(files []*file, folders []string) []string {
	claims := map[string]int{}
	for _, name := range folders {
		claims[strings.ToLower(name)]++
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = Rename(filepath.Base(f.Path), f.extension)
		claims[strings.ToLower(names[i])]++
	}
	for i, f := range files {
		if claims[strings.ToLower(names[i])] == 1 {
			continue
		}
		name := filepath.Base(f.Path)
		names[i] = name + f.extension
		for n := 2; claims[strings.ToLower(names[i])] > 0; n++ {
			names[i] = fmt.Sprintf("%s.%d%s", name, n, f.extension)
		}
		claims[strings.ToLower(names[i])]++
	}
	return names
}

// Rename returns a file name with another extension.
func Rename(name, extension string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + extension
}
