package cli

import (
	"bytes"
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
	"twofold/internal/media/imagefile/imagetest"
)

// tool runs ffmpeg or ffprobe with options that are split at spaces, and then with names that are not.
func tool(t *testing.T, program, options string, names ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	args := append(strings.Fields("-v error "+options), names...)
	command := exec.CommandContext(t.Context(), testenv.Tool(t, program), args...)
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v: %s", program, options, err, &messages)
	}
	return output
}

type track struct {
	Index         int
	Type          string `json:"codec_type"`
	Codec         string `json:"codec_name"`
	Width, Height int
	Aspect        string `json:"sample_aspect_ratio"`
	Pixels        string `json:"pix_fmt"`
	Matrix        string `json:"color_space"`
	Primaries     string `json:"color_primaries"`
	Transfer      string `json:"color_transfer"`
	Range         string `json:"color_range"`
	Siting        string `json:"chroma_location"`
	Fields        string `json:"field_order"`
	Rate          string `json:"r_frame_rate"`
	Channels      int
	Tags          struct{ Language string }

	times  []float64 // in order
	hashes []string
}

// movie is what ffprobe says of a file.
type movie struct {
	Format struct {
		Duration float64 `json:",string"`
		Tags     struct{ Title, Location string }
	}
	Streams  []track
	Chapters []struct {
		Start string `json:"start_time"`
		Tags  struct{ Title string }
	}
	Packets []struct {
		Stream int     `json:"stream_index"`
		Time   float64 `json:"pts_time,string"`
		Hash   string  `json:"data_hash"`
	}
}

func probeMovie(t *testing.T, name string) movie {
	t.Helper()
	const options = "-of json -show_format -show_streams -show_chapters -show_packets -show_data_hash crc32"
	return decodeJSON[movie](t, string(tool(t, "ffprobe", options, "file:"+name)))
}

// track returns the first track of a type, or an empty one.
func (m movie) track(kind string) (found track) {
	if i := slices.IndexFunc(m.Streams, func(s track) bool { return s.Type == kind }); i >= 0 {
		found = m.Streams[i]
	}
	for _, p := range m.Packets {
		if found.Type != "" && p.Stream == found.Index {
			found.times, found.hashes = append(found.times, p.Time), append(found.hashes, p.Hash)
		}
	}
	slices.Sort(found.times)
	return found
}

// expectSameTiming checks that frames and sound come when they did, to the finest that every container can state.
func expectSameTiming(t *testing.T, in, out movie) {
	t.Helper()
	for _, kind := range []string{"video", "audio"} {
		a, b := in.track(kind).times, out.track(kind).times
		if !slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) < 0.001 }) {
			t.Errorf("the %s comes at %v, and came at %v", kind, b, a)
		}
	}
	if !slices.Equal(in.track("audio").hashes, out.track("audio").hashes) {
		t.Error("the sound's packets changed")
	}
}

// join writes a file that is others one after another, as cat does.
func join(t *testing.T, name string, parts ...string) {
	t.Helper()
	var whole []byte
	for _, part := range parts {
		whole = append(whole, imagetest.ReadFile(t, part)...)
	}
	imagetest.WriteFile(t, whole, name)
}

// decoded lists the time and the checksum of every frame and of all sound.
func decoded(t *testing.T, name string) string {
	t.Helper()
	list := string(tool(t, "ffmpeg", "-copyts -i "+name+" -fps_mode passthrough -enc_time_base 1/360000 -f framecrc -"))
	lines := strings.Split(list, "\n")
	slices.Sort(lines) // how picture and sound are interleaved does not matter
	return strings.Join(lines, "\n")
}

// byTags is the matrix that a file states or, if it states none, BT.601.
const byTags = "auto"

// shown returns a file's frames in RGB.
func shown(t *testing.T, name, matrix, filters string) []byte {
	t.Helper()
	toRGB := "scale=flags=bilinear+accurate_rnd+full_chroma_int:in_color_matrix=" + matrix + ",format=rgb24"
	return tool(t, "ffmpeg", "-i "+name+" -fps_mode passthrough -vf "+toRGB+filters+" -f rawvideo -")
}

func expectSameMeanColour(t *testing.T, want []byte, name string) {
	t.Helper()
	mean := func(pixels []byte) []float64 {
		rgb := make([]float64, 3)
		for i, v := range pixels {
			rgb[i%3] += float64(v) * 3 / float64(len(pixels))
		}
		return rgb
	}
	a, b := mean(want), mean(shown(t, name, byTags, ""))
	if !slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 1 }) {
		t.Errorf("%s: the mean colour went from %.2f to %.2f", name, a, b)
	}
}
