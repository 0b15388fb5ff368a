package sequence

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/table"
	"twofold/rr"
)

// Result is the score of one method on the last frames of one sequence.
type Result struct {
	Sequence string  `json:"sequence"`
	Method   string  `json:"method"`
	Luma     float64 `json:"luma_db"` // the mean PSNR
	// Flicker is the rms change of the luma error at each pixel from one frame to the next, in levels of full range.
	Flicker float64 `json:"flicker"`
}

// Method makes the last frames of a clip, as many as it has truth for. It gives none if the clip lacks its input.
type Method struct {
	Name    string
	upscale func(context.Context, *Clip) ([]*image.NRGBA, error)
}

// Temporal returns the method that gives every frame to a temporal model.
func Temporal(name string, s *rr.Sequence) Method {
	return Method{name, func(ctx context.Context, c *Clip) ([]*image.NRGBA, error) {
		last := make([]*image.NRGBA, len(c.truth))
		for i := range last {
			last[i] = image.NewNRGBA(c.truth[i].Rect)
		}
		unscored := c.colour.Shape[0] - len(last)
		for i := range c.colour.Shape[0] {
			dst := last[max(0, i-unscored)]
			if err := s.Upscale(ctx, protocol.AsFrame(dst), c.rendered(i)); err != nil {
				return nil, fmt.Errorf("frame %d: %w", i, err)
			}
		}
		return last, nil
	}}
}

// SingleFrame returns the method that doubles each frame by itself, as it is rendered without jitter.
func SingleFrame(m quality.Method) Method {
	return Method{m.Name, func(ctx context.Context, c *Clip) ([]*image.NRGBA, error) {
		var last []*image.NRGBA
		for _, plain := range c.plain {
			got, err := m.Upscale(ctx, plain, "render")
			if err != nil {
				return nil, err
			}
			last = append(last, got)
		}
		return last, nil
	}}
}

// Score returns the results of the peers whose frames the clip holds, and then those of some methods.
func (c *Clip) Score(ctx context.Context, methods []Method) ([]Result, error) {
	var results []Result
	for _, name := range slices.Sorted(maps.Keys(c.peers)) {
		results = append(results, c.result(name, c.peers[name]))
	}
	for _, m := range methods {
		frames, err := m.upscale(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", c.Name, m.Name, err)
		}
		if frames != nil {
			results = append(results, c.result(m.Name, frames))
		}
	}
	return results, nil
}

func (c *Clip) result(method string, frames []*image.NRGBA) Result {
	r := Result{Sequence: c.Name, Method: method}
	var errs [][]float32
	for i, truth := range c.truth {
		r.Luma += protocol.Compare(frames[i], truth).Luma / float64(len(frames))
		errs = append(errs, protocol.LumaError(frames[i], truth, truth.Rect.Inset(protocol.Border)))
	}
	r.Flicker = protocol.RMSChange(errs) * 255 / 219 // from the levels of studio range to those of the picture
	return r
}

// MeanLuma returns a method's mean PSNR, or 0 unless it was scored on every sequence of the results.
func MeanLuma(results []Result, method string) float64 {
	sequences, _ := table.Group(results, func(r Result) string { return r.Sequence })
	_, byMethod := table.Group(results, func(r Result) string { return r.Method })
	if len(byMethod[method]) != len(sequences) {
		return 0
	}
	var mean float64
	for _, r := range byMethod[method] {
		mean += r.Luma / float64(len(sequences))
	}
	return mean
}

// Table returns a row for each method, and a column for each sequence.
func Table(results []Result) *table.Table {
	t := &table.Table{Title: "Luma PSNR in dB, and flicker in 8-bit levels in brackets", Header: []string{"Method"}}
	for _, r := range results {
		t.Set([]string{r.Method}, r.Sequence, fmt.Sprintf("%.2f (%.2f)", r.Luma, r.Flicker))
	}
	methods, _ := table.Group(results, func(r Result) string { return r.Method })
	for _, method := range methods {
		t.Set([]string{method}, "Mean PSNR", table.Measured("%.2f", MeanLuma(results, method)))
	}
	return t
}
