package rr

import (
	"fmt"
	"slices"
	"strings"

	"twofold/internal/network/model"
)

// DefaultMaxPixels is the limit that applies when [Options.MaxPixels] is 0.
const DefaultMaxPixels = 1_000_000_000

// MaxStrength is the [Options.Strength] at which a result is as clean and crisp as it can be.
const MaxStrength = model.MaxStrength

// Options configures an [Upscaler]. The zero value is a good default. Only the model, Source, Edge and Alpha affect
// the result.
type Options struct {
	// Model is "default", "fast", "best" or the path of a model file. For those of a [Sequence], see [NewSequence].
	Model string
	// ModelData, unless nil, is the contents of a model file, and takes the place of Model.
	ModelData []byte
	// Source tells the network how the input was made.
	Source Source
	// Strength says how much a model that restores cleans, from 0 to [MaxStrength]: new(30), say. With nil it is the
	// model's own default. Other models ignore it.
	Strength *int
	// Edge says what lies beyond the input's edges.
	Edge Edge
	// Alpha says what the fourth channel of an image means.
	Alpha Alpha

	// Device is "auto", "cpu", the ID of one of [Devices] or a part of its name. A list of IDs such as "0,1", or "all"
	// for every hardware GPU, spreads concurrent calls over those devices. A device that is named is never replaced.
	Device string
	// Kernel is "auto", "coopmat", "portable", "fp8", "simd", "reference", or one of [Device.Kernels]. A kernel that
	// is named is never replaced by another.
	Kernel string
	// Tile is the side of the pieces that a picture is cut into, in input pixels. With 0, they are as large as is
	// useful.
	Tile int
	// MaxPixels bounds the pixels of an input or an output.
	MaxPixels int64

	// Notify, unless nil, is given one line whenever the Upscaler does without something: there is no GPU, a kernel
	// failed, or memory ran short. It may be called from any goroutine.
	Notify func(message string)
}

// Source is a hint about how a picture was made. The right one gives a sharper result.
type Source uint8

// The hints.
const (
	SourceAuto       Source = iota // not known
	SourcePhoto                    // reduced with a bicubic or Lanczos filter
	SourceRender                   // area-sampled: games, user interfaces, drawings
	SourceCompressed               // JPEG or video
)

// Edge says how a picture continues beyond its edges.
type Edge uint8

// The kinds of edge.
const (
	EdgeMirror Edge = iota
	EdgeWrap        // from the opposite side, so that a tileable texture stays tileable
)

// Alpha says what the fourth channel of an image means. A [Frame] has none.
type Alpha uint8

// The meanings.
const (
	// AlphaOpacity keeps the colours under clear pixels from reaching the visible ones.
	AlphaOpacity Alpha = iota
	// AlphaSeparate is for a channel that has nothing to do with the colours, such as a texture's roughness. The
	// colours come out as they would without it, and the channel as it would as a grey picture.
	AlphaSeparate
)

var (
	alphaNames  = []string{"opacity", "separate"}
	sourceNames = model.SourceNames()
	edgeNames   = []string{"mirror", "wrap"}
)

// String returns "auto", "photo", "render" or "compressed".
func (s Source) String() string { return nameOf(s, sourceNames) }

// MarshalText returns the same as String.
func (s Source) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText accepts what String returns.
func (s *Source) UnmarshalText(text []byte) error { return parseName(s, text, sourceNames) }

// String returns "mirror" or "wrap".
func (e Edge) String() string { return nameOf(e, edgeNames) }

// MarshalText returns the same as String.
func (e Edge) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText accepts what String returns.
func (e *Edge) UnmarshalText(text []byte) error { return parseName(e, text, edgeNames) }

// String returns "opacity" or "separate".
func (a Alpha) String() string { return nameOf(a, alphaNames) }

// MarshalText returns the same as String.
func (a Alpha) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText accepts what String returns.
func (a *Alpha) UnmarshalText(text []byte) error { return parseName(a, text, alphaNames) }

func nameOf[T ~uint8](v T, names []string) string {
	if int(v) >= len(names) {
		return fmt.Sprint(uint8(v))
	}
	return names[v]
}

func parseName[T ~uint8](v *T, text []byte, names []string) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%w: %q is not one of %s", ErrOption, text, strings.Join(names, ", "))
	}
	*v = T(i)
	return nil
}
