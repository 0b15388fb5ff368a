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
func Crops(
	ctx context.Context, pictures []quality.Picture, inputs []protocol.Input, methods []quality.Method,
) (image.Image, error) {
	const side, zoom = 64, 4
	var rows []Row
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
			row, err := pair{low, truth, input.Hint}.row(ctx, methods, hardestPart(protocol.Bicubic(low), truth, side))
			if err != nil {
				return nil, err
			}
			row[0].label = p.Name + ", " + input.Name
			rows = append(rows, row)
		}
	}
	return layOut(rows, image.Pt(side, side).Mul(zoom))
}

// scenePart is the size of what the before-after picture shows of our own scene, in output pixels.
var scenePart = image.Rect(0, 0, 112, 66)

// BeforeAfter returns rows of our own scene, enlarged.
func BeforeAfter(rows ...Row) (image.Image, error) {
	const zoom = 3
	return layOut(rows, scenePart.Size().Mul(zoom))
}

// CleanRow shows the scene rendered at 640x360, doubled by each method, and rendered at 1280x720.
func CleanRow(ctx context.Context, methods []quality.Method) (Row, error) {
	p := pair{scene.Render(640, 360, 0), scene.Render(1280, 720, 0), "render"}
	return p.sceneRow(ctx, methods, image.Pt(874, 414), "Clean input, 640x360")
}

// WornRow shows the scene as a soft, noisy JPEG of 640x360, doubled by each method, and rendered at 1280x720.
func WornRow(ctx context.Context, methods []quality.Method) (Row, error) {
	low, truth, err := protocol.Snapshot.Make(ctx, scene.Render(1280, 720, 0))
	if err != nil {
		return nil, err
	}
	p := pair{low, truth, protocol.Snapshot.Hint}
	return p.sceneRow(ctx, methods, image.Pt(874, 414), "Worn input: soft, noisy, JPEG")
}

// pair is an input, the truth that it was made from, and the source that suits it.
type pair struct {
	low, truth *image.NRGBA
	hint       string
}

func (p pair) sceneRow(ctx context.Context, methods []quality.Method, corner image.Point, label string) (Row, error) {
	row, err := p.row(ctx, methods, scenePart.Add(corner))
	if err != nil {
		return nil, err
	}
	row[0].label = label
	row[len(row)-1].label = "Rendered at 1280x720"
	return row, nil
}

// row shows a part of the truth: in the input, in each method's result, and in the truth itself.
func (p pair) row(ctx context.Context, methods []quality.Method, part image.Rectangle) (Row, error) {
	row := Row{{"Input", protocol.Crop(p.low, image.Rectangle{part.Min.Div(2), part.Max.Div(2)})}}
	for _, m := range methods {
		got, err := m.Upscale(ctx, p.low, p.hint)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		row = append(row, cell{m.Name, protocol.Crop(got, part)})
	}
	return append(row, cell{"Truth", protocol.Crop(p.truth, part)}), nil
}
