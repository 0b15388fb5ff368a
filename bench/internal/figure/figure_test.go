package figure

import (
	"encoding/xml"
	"image"
	"image/color"
	"slices"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/internal/dev/scene"
)

func TestHardestPartHoldsTheError(t *testing.T) {
	truth, got := scene.Render(90, 70, 0), scene.Render(90, 70, 0)
	got.SetNRGBA(70, 50, color.NRGBA{255, 0, 255, 255})
	if part := hardestPart(got, truth, 16); !image.Pt(70, 50).In(part) || part.Min.X%2+part.Min.Y%2 != 0 {
		t.Errorf("the hardest part is %v", part)
	}
}

func TestSheetShowsTheSamePartInEveryCell(t *testing.T) {
	const side, zoom = 8, 3
	low, truth, part := scene.Render(20, 20, 0), scene.Render(40, 40, 0), image.Rect(10, 20, 10+side, 20+side)
	row, err := pair{low, truth, ""}.row(t.Context(), []quality.Method{quality.Lanczos}, part)
	if err != nil {
		t.Fatal(err)
	}
	sheet, err := layOut([]Row{row}, part.Size().Mul(zoom))
	if err != nil {
		t.Fatal(err)
	}
	for column, source := range []*image.NRGBA{low, protocol.Lanczos(low), truth} {
		for i := range side * zoom * side * zoom {
			at := image.Pt(i%(side*zoom), i/(side*zoom))
			from := part.Min.Add(at.Div(zoom)).Div(40 / source.Rect.Dx())
			got := sheet.At(gap+column*(side*zoom+gap)+at.X, labelHeight+at.Y)
			if want := source.RGBA64At(from.X, from.Y); color.RGBA64Model.Convert(got) != want {
				t.Fatalf("column %d at %v is %v, want %v", column, at, got, want)
			}
		}
	}
}

func TestPlotIsLogarithmicAndKeepsNamesAsText(t *testing.T) {
	const name = "<a> & b"
	var svg struct {
		Texts   []string `xml:"text"`
		Circles []struct {
			X float64 `xml:"cx,attr"`
			Y float64 `xml:"cy,attr"`
		} `xml:"circle"`
	}
	points := []Point{{name, 0.1, 27, false}, {"b", 1, 30, true}, {"c", 10, 31, true}}
	if err := xml.Unmarshal(Plot(points, Labels{Time: "ms", Quality: "dB"}), &svg); err != nil {
		t.Fatal(err)
	}
	c := svg.Circles
	if len(c) != 3 || !slices.Contains(svg.Texts, name) {
		t.Fatalf("the plot holds %+v", svg)
	}
	across := (c[1].X - c[0].X) / (c[2].X - c[1].X)
	up := (c[0].Y - c[1].Y) / (c[1].Y - c[2].Y)
	if across < 0.99 || across > 1.01 || up < 2.99 || up > 3.01 || c[0].Y < c[1].Y {
		t.Errorf("the points lie at %v", c)
	}
}

func TestLabelsKeepClearOfEachOtherAndOfTheEdge(t *testing.T) {
	var taken []image.Rectangle
	whole := image.Rect(0, 0, plotWidth, plotHeight)
	for _, centre := range []image.Point{{300, 200}, {300, 200}, {300, 200}, {300, 200}, whole.Inset(10).Max} {
		label := placeLabel(centre, "a name", taken)
		if slices.ContainsFunc(taken, label.Overlaps) || !label.In(whole) || !centre.In(label.Inset(-8)) {
			t.Errorf("the label of %v lies at %v, beside %v", centre, label, taken)
		}
		taken = append(taken, label)
	}
}
