package replay

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"twofold/internal/network/model"
	"twofold/rr"
)

// small is quick to record and to verify.
var small = script{model: model.Random(4, 1, ""), takes: []take{
	{rgba8, image.Pt(5, 3), rr.SourcePhoto}, {video10, image.Pt(3, 4), rr.SourceCompressed},
}}

var onCPU = rr.Options{Device: "cpu", MaxPixels: 1 << 12}

func TestTheReaderGivesWhatWasRecorded(t *testing.T) {
	s := scripts["video.rec"]
	r := must(NewReader(bytes.NewReader(recording(t, "video.rec")), 0))
	if !bytes.Equal(r.Options().ModelData, must(s.model.Marshal())) {
		t.Error("another model")
	}
	for i, take := range s.takes {
		if f, source, err := r.Next(); err != nil || source != take.source || !reflect.DeepEqual(f, s.draw(i)) {
			t.Errorf("frame %d differs: %v, %v", i, source, err)
		}
	}
	for range 2 {
		if _, _, err := r.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("after the last frame: %v", err)
		}
	}
}

func TestPicturesAreRecordedAsTheNetworkSeesThem(t *testing.T) {
	grey, sprite := image.NewGray16(image.Rect(2, 2, 3, 3)), image.NewNRGBA(image.Rect(0, 0, 2, 1))
	grey.SetGray16(2, 2, color.Gray16{Y: 0x1234})
	copy(sprite.Pix, []byte{10, 20, 30, 255, 99, 99, 99, 0})
	var file bytes.Buffer
	recorder := must(NewRecorder(t.Context(), &file, rr.Options{Device: "cpu", ModelData: must(small.model.Marshal())}))
	must(0, recorder.AddImage(t.Context(), grey, rr.SourceAuto))
	for _, bad := range []rr.Frame{{}, {Format: rgba8, Size: image.Pt(2, 2)}} {
		if err := recorder.AddFrame(t.Context(), bad, rr.SourceAuto); !errors.Is(err, rr.ErrInvalid) {
			t.Errorf("%v gave %v", bad, err)
		}
	}
	must(0, recorder.AddImage(t.Context(), sprite, rr.SourceAuto))
	must(0, recorder.Close())
	err := recorder.AddImage(t.Context(), sprite, rr.SourceAuto)
	if !errors.Is(err, rr.ErrClosed) || sprite.Pix[4] != 99 {
		t.Errorf("after Close: %v, and the sprite is %v", err, sprite.Pix)
	}
	r := must(NewReader(bytes.NewReader(file.Bytes()), 0))
	for _, want := range [][]byte{{0x12, 0x34, 0x12, 0x34, 0x12, 0x34, 0, 0}, {10, 20, 30, 255, 10, 20, 30, 0}} {
		if f, _, err := r.Next(); !bytes.Equal(f.Planes[0].Pix, want) {
			t.Errorf("got %v and %v, want %v", f.Planes[0].Pix, err, want)
		}
	}
	if report, err := Verify(t.Context(), &file, onCPU); err != nil || report.Frames != 2 {
		t.Errorf("%v, after %+v", err, report)
	}
}

func TestColoursUnderASeparateAlphaAreRecordedAsTheyAre(t *testing.T) {
	texture := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	copy(texture.Pix, []byte{10, 20, 30, 255, 99, 99, 99, 0})
	var file bytes.Buffer
	options := rr.Options{Device: "cpu", ModelData: must(small.model.Marshal()), Alpha: rr.AlphaSeparate}
	recorder := must(NewRecorder(t.Context(), &file, options))
	must(0, recorder.AddImage(t.Context(), texture, rr.SourceAuto))
	must(0, recorder.Close())
	if f, _, err := must(NewReader(&file, 0)).Next(); !bytes.Equal(f.Planes[0].Pix, texture.Pix) {
		t.Errorf("got %v and %v", f.Planes[0].Pix, err)
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		d.room = 1 << 30 // a later write would succeed
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func TestAFailedWriteSpoilsTheRecording(t *testing.T) {
	file := must(small.model.Marshal())
	r := must(NewRecorder(t.Context(), &fullDisk{len(file) + 250}, rr.Options{Device: "cpu", ModelData: file}))
	for _, err := range []error{
		r.AddFrame(t.Context(), small.draw(0), 0),
		r.AddFrame(t.Context(), small.draw(0), 0),
		r.Close(),
	} {
		if !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("got %v", err)
		}
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	good := small.record(t, onCPU)
	chunks := chunksOf(good)
	with := func(i int, data string) []byte {
		return fileOf(slices.Replace(slices.Clone(chunks), i, i+1, chunk{chunks[i].tag, []byte(data)}))
	}
	for _, c := range []struct {
		file    []byte
		kind    error
		message string
	}{
		{nil, ErrNotRecording, ""},
		{[]byte("\x89PNG\r\n\x1a\n and more than a header"), ErrNotRecording, ""},
		{[]byte(magic + "\x03\x00\x00\x00"), ErrVersion, "version 3"},
		{[]byte(magic + "\x01\x00\x00\x00opts\xff\xff\xff\xff\xff\xff\xff\xff"), ErrDamaged, "cut off"},
		{fileOf(chunks[:len(chunks)-1]), ErrDamaged, "cut off"},
		{fileOf(slices.Delete(slices.Clone(chunks), 2, 5)), ErrDamaged, "the 1 frames"},
		{fileOf(slices.Delete(slices.Clone(chunks), 3, 4)), ErrDamaged, `where "pixl" belongs`},
		{with(0, `{"edge":"round"}`), ErrDamaged, "round"},
		{with(2, `{"width":-5,"height":3,"depth":8}`), ErrDamaged, "-5x3"},
		{with(2, `{"width":5,"height":3,"depth":8,"matrix":7}`), ErrDamaged, "unknown format"},
		{with(2, `{"width":5,"height":4,"depth":8}`), ErrDamaged, "pixels"},
		{with(2, `{"width":10000,"height":10000,"depth":16}`), ErrDamaged, "cannot hold"},
		{with(2, `{"width":100000,"height":100000,"depth":8}`), rr.ErrTooLarge, ""},
		{with(4, "four"), ErrDamaged, "digests"},
	} {
		_, err := Verify(t.Context(), bytes.NewReader(c.file), rr.Options{Device: "cpu"})
		if !errors.Is(err, c.kind) || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.message)
		}
	}
}

func TestDamageIsNeverBlamedOnTheDevice(t *testing.T) {
	good := small.record(t, onCPU)
	for at := range good {
		if at > 200 && at < len(good)-800 && at%50 != 0 {
			continue // inside the model
		}
		flipped := slices.Clone(good)
		flipped[at] ^= 1 << (at % 8)
		for _, file := range [][]byte{good[:at], flipped} {
			r, err := NewReader(bytes.NewReader(file), 0)
			for err == nil {
				_, _, err = r.Next()
			}
			if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotRecording) && !errors.Is(err, ErrVersion) {
				t.Fatalf("damage at byte %d of %d gave %v", at, len(file), err)
			}
		}
	}
}

// FuzzChunk replaces one chunk and keeps the checksums right, to reach what lies behind them.
func FuzzChunk(f *testing.F) { fuzzChunk(f, small, len(small.takes)) }

func FuzzTemporalChunk(f *testing.F) {
	frames := func() []rr.Rendered { return panning(image.Pt(3, 2), 2) }
	fuzzChunk(f, script{model: model.RandomTemporal(1, ""), rendered: frames}, 2)
}

func fuzzChunk(f *testing.F, s script, frames int) {
	f.Helper()
	chunks, random := chunksOf(s.record(f, onCPU)), rand.New(rand.NewPCG(1, 2))
	for i, c := range chunks {
		for range 20 {
			data := slices.Clone(c.data)
			data[random.IntN(len(data))] = "0123456789\x00\xff-"[random.IntN(13)]
			f.Add(uint8(i), data)
		}
	}
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		changed, i := slices.Clone(chunks), int(index)%len(chunks)
		changed[i].data = data
		report, err := Verify(t.Context(), bytes.NewReader(fileOf(changed)), onCPU)
		compared := changed[i].tag == tagDigests || changed[i].tag == tagEnd
		if err == nil && (report.Frames != frames || compared && !bytes.Equal(data, chunks[i].data)) {
			t.Errorf("chunk %d as %q passed with %+v", i, data, report)
		}
	})
}
