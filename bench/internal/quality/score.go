package quality

import (
	"context"
	"fmt"
	"slices"

	"twofold/bench/internal/protocol"
)

// Result is the score of one method on one input made from one picture.
type Result struct {
	Picture
	Input  string `json:"input"`
	Method string `json:"method"`
	protocol.Score
	// ColourShift is how far a channel's mean moved from the input's, in 8-bit levels.
	ColourShift float64 `json:"colour_shift"`
}

// Score runs every method on every input of every picture.
func Score(ctx context.Context, pictures []Picture, inputs []protocol.Input, methods []Method) ([]Result, error) {
	results, err := inParallel(ctx, len(pictures)*len(inputs), func(ctx context.Context, i int) ([]Result, error) {
		return scoreInput(ctx, pictures[i/len(inputs)], inputs[i%len(inputs)], methods, i)
	})
	return slices.Concat(results...), err
}

// scoreInput starts with the method numbered first, so that workers do not all queue for the same device.
func scoreInput(ctx context.Context, p Picture, input protocol.Input, methods []Method, first int) ([]Result, error) {
	picture, err := p.Load(protocol.MinSide)
	if err != nil {
		return nil, err
	}
	low, truth, err := input.Make(ctx, picture)
	if err != nil {
		return nil, fmt.Errorf("%s: making the %s input: %w", p.path, input.Name, err)
	}
	results := make([]Result, len(methods))
	for turn := range methods {
		i := (first + turn) % len(methods)
		got, err := methods[i].Upscale(ctx, low, input.Hint)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", p.path, methods[i].Name, err)
		}
		results[i] = Result{
			Picture:     p,
			Input:       input.Name,
			Method:      methods[i].Name,
			Score:       protocol.Compare(got, truth),
			ColourShift: protocol.ColourShift(got, low),
		}
	}
	return results, nil
}
