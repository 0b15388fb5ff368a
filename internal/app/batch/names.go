package batch

import (
	"fmt"
	"path/filepath"
	"strings"
)

// outputNames gives the pictures of one folder distinct names with the new
// extension. Pictures that would share a name all keep their old extension too
// (a.jpg.png, a.png.png), so that none inherits another's finished output when
// the folder grows. Letter case does not count, as on many file systems.
func outputNames(pictures, folders []string, extension string) []string {
	claims := map[string]int{}
	for _, name := range folders {
		claims[strings.ToLower(name)]++
	}
	names := make([]string, len(pictures))
	for i, name := range pictures {
		names[i] = Rename(name, extension)
		claims[strings.ToLower(names[i])]++
	}
	for i, name := range pictures {
		if claims[strings.ToLower(names[i])] == 1 {
			continue
		}
		names[i] = name + extension
		for n := 2; claims[strings.ToLower(names[i])] > 0; n++ {
			names[i] = fmt.Sprintf("%s.%d%s", name, n, extension)
		}
		claims[strings.ToLower(names[i])]++
	}
	return names
}

// Rename returns a file name with another extension.
func Rename(name, extension string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + extension
}
