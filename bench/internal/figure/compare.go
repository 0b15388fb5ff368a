package figure

import (
	"context"
	"fmt"
	"image"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/internal/dev/scene"
)

// Crops returns a sheet with a row for each input of each picture: the part that bicubic interpolation gets most
// wrong, as each method draws it.
func Crops(ctx context.Context, pictures []quality.Picture, inputs []protocol.Input, methods []quality.Method) (image.Image, error) {
	const side, zoom = 64, 4
	var rows [][]cell
	for _, p := range pictures {
		picture, err := p.Load(side)
		if err != nil {
			return nil, err
		}
		for _, input := range inputs {
			low, truth, err := input.Make(ctx, picture)
			if err != nil {
				return nil, err
			}
			row, err := compare(ctx, low, truth, input.Hint, methods, hardestPart(protocol.Bicubic(low), truth, side))
			if err != nil {
				return nil, err
			}
			row[0][0].label = p.Name + ", " + input.Name
			rows = append(rows, row...)
		}
	}
	return layOut(rows, image.Pt(side, side).Mul(zoom))
}

// BeforeAfter returns parts of our own scene: rendered at 640x360, doubled by each method, and rendered at 1280x720.
func BeforeAfter(ctx context.Context, methods []quality.Method) (image.Image, error) {
	const zoom = 3
	part := image.Rect(0, 0, 112, 66)
	low, truth := scene.Render(640, 360, 0), scene.Render(1280, 720, 0)
	rows, err := compare(ctx, low, truth, "render", methods, part.Add(image.Pt(874, 414)), part.Add(image.Pt(566, 214)))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		row[0].label, row[len(row)-1].label = "Input, 640x360", "Rendered at 1280x720"
	}
	return layOut(rows, part.Size().Mul(zoom))
}

// compare returns a row for each part of the truth: the input, each method's result, and the truth.
func compare(ctx context.Context, low, truth *image.NRGBA, hint string, methods []quality.Method, parts ...image.Rectangle) ([][]cell, error) {
	rows := make([][]cell, len(parts))
	addColumn := func(label string, picture *image.NRGBA, reduction int) {
		for i, part := range parts {
			rows[i] = append(rows[i], cell{label, protocol.Crop(picture, image.Rectangle{part.Min.Div(reduction), part.Max.Div(reduction)})})
		}
	}
	addColumn("Input", low, 2)
	for _, m := range methods {
		got, err := m.Upscale(ctx, low, hint)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		addColumn(m.Name, got, 1)
	}
	addColumn("Truth", truth, 1)
	return rows, nil
}
