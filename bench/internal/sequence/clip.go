// Package sequence scores upscalers on rendered sequences, for which a renderer also gave motion, depth and jitter.
package sequence

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"twofold/bench/internal/npz"
	"twofold/bench/internal/protocol"
	"twofold/rr"
)

// Clip is one archive; docs/benchmarks.md lists its arrays.
type Clip struct {
	Name string

	colour, motion, depth, jitter npz.Array

	// These hold the last few frames.
	truth []*image.NRGBA
	plain []*image.NRGBA            // without jitter, or nil
	peers map[string][]*image.NRGBA // what other upscalers made, by the array's name
}

// List returns the paths of the archives in some folders.
func List(folders []string) ([]string, error) {
	var paths []string
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		before := len(paths)
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".npz") {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
		if len(paths) == before {
			return nil, fmt.Errorf("%s: no sequences (.npz) to score", folder)
		}
	}
	return paths, nil
}

// Load reads an archive.
func Load(path string) (*Clip, error) {
	c := &Clip{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	if err := c.read(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Clip) read(path string) error {
	archive, err := npz.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	arrays := map[string]npz.Array{}
	for _, name := range []string{"colour", "motion", "depth", "jitter", "truth"} {
		if arrays[name], err = archive.Read(name); err != nil {
			return err
		}
	}
	if slices.Contains(archive.Names(), "plain") {
		if arrays["plain"], err = archive.Read("plain"); err != nil {
			return err
		}
	}
	if err := checkShapes(arrays); err != nil {
		return err
	}
	c.colour = arrays["colour"]
	c.motion = arrays["motion"]
	c.depth = arrays["depth"]
	c.jitter = arrays["jitter"]
	c.truth = pictures(arrays["truth"])
	if plain, given := arrays["plain"]; given {
		c.plain = pictures(plain)
	}

	c.peers = map[string][]*image.NRGBA{}
	for _, name := range archive.Names() {
		if _, known := arrays[name]; known {
			continue
		}
		// An archive may hold anything else besides, such as the camera's path.
		other, err := archive.Read(name)
		if errors.Is(err, npz.ErrUnsupported) {
			continue
		} else if err != nil {
			return err
		}
		if other.Type == "u1" && slices.Equal(other.Shape, arrays["truth"].Shape) {
			c.peers[name] = pictures(other)
		}
	}
	return nil
}

func checkShapes(arrays map[string]npz.Array) error {
	colour, truth := arrays["colour"].Shape, arrays["truth"].Shape
	if len(colour) != 4 || len(truth) != 4 {
		return errors.New("colour and truth must each have four axes: frames, rows, columns and channels")
	}
	frames, height, width, scored := colour[0], colour[1], colour[2], truth[0]
	if scored < 2 || scored > frames {
		return fmt.Errorf("truth has %d frames, and must have from 2 to the %d of colour", scored, frames)
	}
	if 2*min(width, height) < protocol.MinSide {
		return fmt.Errorf("too small: truth needs %d pixels each way", protocol.MinSide)
	}
	shapes := map[string][]int{
		"colour": {frames, height, width, 3},
		"motion": {frames, height, width, 2},
		"depth":  {frames, height, width},
		"jitter": {frames, 2},
		"truth":  {scored, 2 * height, 2 * width, 3},
		"plain":  {scored, height, width, 3},
	}
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		array := arrays[name]
		if !slices.Equal(array.Shape, shapes[name]) {
			return fmt.Errorf("%s has the shape %v, and must have %v", name, array.Shape, shapes[name])
		}
		holdsPictures := name == "colour" || name == "truth" || name == "plain"
		if holdsPictures && array.Type != "u1" {
			return fmt.Errorf("%s must be of uint8", name)
		}
	}
	return nil
}

// pictures returns the frames of an array of RGB bytes.
func pictures(array npz.Array) []*image.NRGBA {
	frames := make([]*image.NRGBA, array.Shape[0])
	for i := range frames {
		frames[i] = picture(array.At(i))
	}
	return frames
}

func picture(rgb npz.Array) *image.NRGBA {
	p := image.NewNRGBA(image.Rect(0, 0, rgb.Shape[1], rgb.Shape[0]))
	for i := range len(rgb.Data) / 3 {
		copy(p.Pix[4*i:], rgb.Data[3*i:][:3])
		p.Pix[4*i+3] = 255
	}
	return p
}

// rendered returns a frame as a temporal model takes it. The first resets the history.
func (c *Clip) rendered(i int) rr.Rendered {
	return rr.Rendered{
		Colour: protocol.AsFrame(picture(c.colour.At(i))),
		Motion: c.motion.At(i).Floats(),
		Depth:  c.depth.At(i).Floats(),
		Jitter: [2]float32(c.jitter.At(i).Floats()),
		Reset:  i == 0,
	}
}
