package replay

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"slices"
	"testing"
	"time"

	"twofold/internal/dev/scene"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/rr"
)

var (
	rgba8   = rr.Format{Depth: 8}
	rgba16  = rr.Format{Depth: 16}
	video8  = rr.Format{Layout: rr.YCbCr420, Depth: 8}
	video10 = rr.Format{Layout: rr.YCbCr422, Depth: 10, Matrix: rr.BT2020, FullRange: true, Siting: rr.SitingTopLeft}
)

// scripts says how the files of testdata are made. All blocks have one width, since a software device spends seconds
// on compiling each. A size comes back after another, to show up stale state.
var scripts = map[string]script{
	"street.rec": {model: model.RandomIn(exact.Format1, 1, 1, "bvb^"), takes: []take{
		{rgba8, image.Pt(43, 26), rr.SourceRender}, {rgba8, image.Pt(30, 17), rr.SourcePhoto},
		{rgba8, image.Pt(43, 26), rr.SourceAuto}, {rgba8, image.Pt(7, 9), rr.SourceCompressed},
		{rgba8, image.Pt(1, 1), rr.SourceAuto},
	}},
	"video.rec": {model: model.RandomIn(exact.Format1, 2, 2, "bb"), takes: []take{
		{video8, image.Pt(53, 35), rr.SourceCompressed}, {video10, image.Pt(18, 15), rr.SourceAuto},
		{rgba8, image.Pt(33, 17), rr.SourceRender}, {rgba16, image.Pt(7, 9), rr.SourcePhoto},
	}},
	"integers.rec": {model: withStrength(model.Random(5, 2, "bb")), takes: []take{
		{rgba8, image.Pt(43, 26), rr.SourceRender}, {video8, image.Pt(21, 17), rr.SourceCompressed},
	}},
	"temporal.rec": {model: model.RandomTemporal(4, "b"), rendered: eventful},
	"texture.rec": {model: model.RandomIn(exact.Format1, 3, 2, "b"), edge: rr.EdgeWrap, takes: []take{
		{rgba8, image.Pt(21, 12), rr.SourceRender},
	}},
}

func withStrength(m *model.Model) *model.Model {
	m.DefaultStrength = 37
	for c := range model.Channels {
		m.Layers[0].Strength = append(m.Layers[0].Strength, float32(c%5-2)/1024)
	}
	return m
}

type script struct {
	model *model.Model // nil leaves it to the options
	edge  rr.Edge
	takes []take
	// rendered gives the frames of a temporal model, in place of takes.
	rendered func() []rr.Rendered
}

type take struct {
	format rr.Format
	size   image.Point
	source rr.Source
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s script) record(tb testing.TB, o rr.Options) []byte {
	tb.Helper()
	if o.Edge = s.edge; s.model != nil {
		o.ModelData = must(s.model.Marshal())
	}
	var file bytes.Buffer
	r := must(NewRecorder(tb.Context(), &file, o))
	for i, take := range s.takes {
		must(0, r.AddFrame(tb.Context(), s.draw(i), take.source))
	}
	if s.rendered != nil {
		for _, f := range s.rendered() {
			must(0, r.AddRendered(tb.Context(), f))
		}
	}
	must(0, r.Close())
	return file.Bytes()
}

// draw returns a part of the street, which moves from take to take. A part has finer detail than the whole would.
func (s script) draw(i int) rr.Frame {
	size := s.takes[i].size
	street := scene.Render(max(size.X, 160), max(size.Y, 90), time.Duration(i)*700*time.Millisecond)
	corner := street.Rect.Size().Sub(size).Div(3)
	f := rr.NewFrame(s.takes[i].format, size)
	for y := range size.Y {
		for x := range size.X {
			set(f, image.Pt(x, y), street.NRGBAAt(corner.X+x, corner.Y+y))
		}
	}
	return f
}

// set fills the low bits of deep samples from the position, so that they matter too.
func set(f rr.Frame, at image.Point, c color.NRGBA) {
	format, low := f.Format, uint16(byte(37*at.X+91*at.Y))
	samples := []uint8{c.R, c.G, c.B, c.A}
	if f.Format.Layout != rr.RGBA {
		y, cb, cr := color.RGBToYCbCr(c.R, c.G, c.B)
		samples = []uint8{y, cb, cr}
	}
	for i, v := range samples {
		p, bytes := i%format.Planes(), (format.Depth+7)/8
		cell := format.PlaneRect(p, image.Rectangle{at, at}).Min
		to := f.Planes[p].Pix[cell.Y*f.Planes[p].Stride+cell.X*format.PixelBytes()+(i-p)*bytes:]
		switch deep := (uint16(v)<<8 | low) >> (16 - format.Depth); {
		case bytes == 1:
			to[0] = v
		case f.Format.Layout == rr.RGBA:
			binary.BigEndian.PutUint16(to, deep)
		default:
			binary.LittleEndian.PutUint16(to, deep)
		}
	}
}

// chunksOf and fileOf let a test change a recording without spoiling its checksums.
func chunksOf(file []byte) (chunks []chunk) {
	for r := bytes.NewReader(file[len(magic)+4:]); r.Len() > 0; {
		chunks = append(chunks, must(readChunk(r)))
	}
	return chunks
}

func fileOf(chunks []chunk) []byte {
	version := uint32(framesVersion)
	if slices.ContainsFunc(chunks, func(c chunk) bool { return c.tag == tagGeometry }) {
		version = temporalVersion
	}
	file := bytes.NewBuffer(binary.LittleEndian.AppendUint32([]byte(magic), version))
	must(0, writeChunks(file, chunks...))
	return file.Bytes()
}
