package batch

import (
	"os"
	"path/filepath"

	"twofold/internal/media/imagefile"
	"twofold/internal/media/seal"
	"twofold/internal/media/video"
)

// markEarlierResults finds the files that Twofold made from others among them, and returns their number. A result
// whose original lies elsewhere remains an input, so that a folder of results can be enlarged once more.
//
// The original is known by its content or, since it may have been edited, by its name.
func markEarlierResults(files []*file) (count int) {
	results := map[*file]seal.Origin{}
	originalNames := map[string]bool{}
	bySize := map[int64][]*file{}
	for _, f := range files {
		bySize[f.size] = append(bySize[f.size], f)
		origin, isResult := originOf(f)
		switch name := filepath.Base(f.Path); {
		case !isResult:
			originalNames[name], originalNames[Rename(name, "")] = true, true
		case !f.Named:
			results[f] = origin
		}
	}
	present := map[seal.Origin]bool{}
	for f, origin := range results {
		f.earlierResult = originalNames[Rename(filepath.Base(f.Path), "")]
		if !f.earlierResult {
			// Only files of the original's size need to be read, and each of them once.
			for _, candidate := range bySize[origin.Size] {
				present[identify(candidate)] = true
			}
			delete(bySize, origin.Size)
			f.earlierResult = origin.Size > 0 && present[origin]
		}
		if f.earlierResult {
			count++
		}
	}
	return count
}

// originOf reports whether Twofold made a file, and from what if the file says so.
func originOf(f *file) (origin seal.Origin, isResult bool) {
	opened, err := os.Open(f.Path)
	if err != nil {
		return origin, false
	}
	defer opened.Close()
	if s, _ := findSeal(opened, f.size); s != nil {
		return s.Origin, true
	}
	return origin, seal.IsY4M(opened) || seal.Mentions(opened, f.size, imagefile.CommentStart)
}

// findSeal returns the seal of a picture or a video, or nil if it has none.
func findSeal(file *os.File, size int64) (*seal.Seal, error) {
	head := make([]byte, HeadSize)
	n, _ := file.ReadAt(head, 0) // the search meets the same error
	if video.IsVideo(head[:n]) {
		return seal.Find(file, size, seal.VideoReach)
	}
	return seal.Find(file, size, seal.PictureReach)
}

// identify returns the zero Origin for a file that cannot be read.
func identify(f *file) seal.Origin {
	opened, err := os.Open(f.Path)
	if err != nil {
		return seal.Origin{}
	}
	defer opened.Close()
	input, err := seal.ReadInput(opened)
	if err != nil {
		return seal.Origin{}
	}
	return input.Origin()
}
