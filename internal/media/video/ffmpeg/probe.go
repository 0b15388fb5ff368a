package ffmpeg

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"twofold/internal/media/video/ratio"
)

// File is what ffprobe says about a file.
type File struct {
	Path   string `json:"-"`
	Format struct {
		Name     string `json:"format_name"`
		Start    Time   `json:"start_time"`
		Duration Time
		Size     int64 `json:",string"`
		Tags     Tags
	}
	Streams      []Stream
	Programs     []struct{ Streams []struct{ Index int } }
	PixelFormats []PixelFormat `json:"pixel_formats"`
}

// Stream is a track of a file.
type Stream struct {
	Index       int
	ID          string      // the container's own number for it, if it has such
	Type        string      `json:"codec_type"`
	Codec       string      `json:"codec_name"`
	CodecTag    string      `json:"codec_tag_string"`
	Tick        ratio.Ratio `json:"time_base"`
	Frames      string      `json:"nb_frames"`
	Decoded     string      `json:"nb_read_frames"` // with -count_frames
	Tags        Tags
	Disposition struct {
		Default    int
		Cover      int `json:"attached_pic"`
		Thumbnails int `json:"timed_thumbnails"`
	}

	Width, Height int
	Aspect        ratio.Ratio `json:"sample_aspect_ratio"`
	PixelFormat   string      `json:"pix_fmt"`
	Siting        string      `json:"chroma_location"`
	FieldOrder    string      `json:"field_order"`
	BaseRate      ratio.Ratio `json:"r_frame_rate"` // all timestamps fit it, so it may be the fields' or the clock's
	MeanRate      ratio.Ratio `json:"avg_frame_rate"`
	Reordering    int         `json:"has_b_frames"`

	SideData []struct{ DisplayMatrix string } `json:"side_data_list"`

	SampleRate string `json:"sample_rate"`
	Layout     string `json:"channel_layout"`
	Channels   int
}

// String names the stream for the user.
func (s Stream) String() string {
	name := s.Codec
	if name == "" && !strings.Contains(s.CodecTag, "[") {
		name = s.CodecTag
	}
	return fmt.Sprintf("stream %d (%s)", s.Index, strings.TrimSpace(name+" "+s.Type))
}

// QuarterTurn returns the filter that stands the frames upright if their rows are shown as columns, or else "".
func (s Stream) QuarterTurn() string {
	for _, data := range s.SideData {
		// The matrix's rows are numbered. A pixel at x, y is shown at a*x + c*y, b*x + d*y.
		var row, a, b, c, d, perspective int
		_, err := fmt.Sscanf(data.DisplayMatrix, "\n%d: %d %d %d\n%d: %d %d", &row, &a, &b, &perspective, &row, &c, &d)
		switch {
		case err != nil || a != 0 || d != 0:
		case b > 0 && c < 0:
			return "transpose=clock"
		case b < 0 && c > 0:
			return "transpose=cclock"
		case b < 0 && c < 0:
			return "transpose=clock_flip"
		case b > 0 && c > 0:
			return "transpose=cclock_flip"
		}
	}
	return ""
}

// Tags is metadata. Containers differ in the case of its names.
type Tags map[string]string

// Get returns the value for a name in any case, or "".
func (t Tags) Get(name string) string {
	for key, value := range t {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Time is a time in ffprobe's report. It is zero if that has none.
type Time struct{ time.Duration }

// UnmarshalText reads seconds.
func (t *Time) UnmarshalText(text []byte) error {
	if seconds, err := strconv.ParseFloat(string(text), 64); err == nil {
		t.Duration = time.Duration(math.Round(seconds*1e6)) * time.Microsecond
	}
	return nil
}

// PixelFormat describes one of ffmpeg's.
type PixelFormat struct {
	Name        string
	ChromaShift int `json:"log2_chroma_w"`
	RowShift    int `json:"log2_chroma_h"`
	Flags       struct{ RGB, Palette, Alpha int }
	Components  []struct {
		Depth int `json:"bit_depth"`
	}
}

// IsYCbCr reports whether the format is neither RGB nor grey.
func (f PixelFormat) IsYCbCr() bool {
	return f.Flags.RGB == 0 && f.Flags.Palette == 0 && len(f.Components) >= 3
}

// Probe describes a file.
func (s *Session) Probe(path string) (*File, error) {
	f := &File{Path: path}
	options := strings.Fields("-show_format -show_streams -show_programs -show_pixel_formats")
	err := s.Report(slices.Concat(options, f.Input()), f)
	if err == nil && f.Format.Name == "mpegts" && len(f.Streams) > 2 { // Input now has an option that may merge some
		args := slices.Concat(options, f.Input())
		f = &File{Path: path}
		err = s.Report(args, f)
	}
	return f, err
}

// ProbeStream describes the format and the streams of what it can read from in. Nothing else is opened.
func (s *Session) ProbeStream(in io.Reader) (*File, error) {
	f := &File{}
	args := strings.Fields("-show_format -show_streams -protocol_whitelist pipe " + patience + " -i pipe:0")
	return f, s.report(args, in, f)
}

// Report runs ffprobe, and fills report from its JSON.
func (s *Session) Report(args []string, report any) error { return s.report(args, nil, report) }

func (s *Session) report(args []string, in io.Reader, report any) error {
	var text bytes.Buffer
	args = append([]string{"-of", "json"}, args...)
	if err := s.Run(Command{Probe: true, Args: args, Stdin: in, Stdout: &text}); err != nil {
		return err
	}
	if err := json.Unmarshal(text.Bytes(), report); err != nil {
		return fmt.Errorf("ffprobe's report: %w", err)
	}
	return nil
}

// patience is how much of a file ffmpeg reads to find its streams. A capture may begin long before its first key frame,
// and a disc's subtitles long after.
const patience = "-probesize 50M -analyzeduration 30M"

// Input returns the arguments that open the file, with options before them. It may open nothing but files.
func (f *File) Input(options ...string) []string {
	args := strings.Fields("-protocol_whitelist file " + patience)
	if f.Format.Name == "mpegts" { // follow a stream whose number changes where recordings were joined
		args = append(args, "-merge_pmt_versions", "1")
	}
	return slices.Concat(args, options, []string{"-i", FileURL(f.Path)})
}

// ShiftedInput is Input for an ffmpeg that has the option -copyts. The file's timestamps get an offset, and no other
// change.
func (f *File) ShiftedInput(offset time.Duration, options ...string) []string {
	// At exactly minus the file's start, ffmpeg 5.1 and 6 move a broadcast to where the streams in use start.
	offset = offset.Round(time.Microsecond)
	if f.IsBroadcast() && offset == -f.Format.Start.Duration {
		offset += time.Microsecond
	}
	return f.Input(append([]string{"-itsoffset", Seconds(offset)}, options...)...)
}

// IsBroadcast reports whether the file is an MPEG transport or program stream, as from broadcasts, camcorders and
// discs. Those may be cut and joined anywhere, and their clocks start anywhere.
func (f *File) IsBroadcast() bool { return f.Format.Name == "mpegts" || f.Format.Name == "mpeg" }

// PixelFormat looks a name up. It reports false for one that describes no samples in memory.
func (f *File) PixelFormat(name string) (PixelFormat, bool) {
	i := slices.IndexFunc(f.PixelFormats, func(p PixelFormat) bool { return p.Name == name && len(p.Components) > 0 })
	if i < 0 {
		return PixelFormat{}, false
	}
	return f.PixelFormats[i], true
}

// MainVideo returns the stream that a player would show, or nil: one that can be decoded, before one that is marked as
// the default, before the largest, before the first.
func (f *File) MainVideo() (best *Stream) {
	rank := func(s *Stream) []int {
		return []int{min(len(s.PixelFormat), 1), -s.Disposition.Thumbnails, s.Disposition.Default, s.Width * s.Height}
	}
	for i := range f.Streams {
		s := &f.Streams[i]
		if s.Type == "video" && s.Disposition.Cover == 0 && (best == nil || slices.Compare(rank(s), rank(best)) > 0) {
			best = s
		}
	}
	return best
}

// BelongTogether reports whether two streams are of one programme, in a recording of several.
func (f *File) BelongTogether(a, b int) bool {
	aIsListed, bIsListed := false, false
	for _, program := range f.Programs {
		hasA := slices.Contains(program.Streams, struct{ Index int }{a})
		hasB := slices.Contains(program.Streams, struct{ Index int }{b})
		if hasA && hasB {
			return true
		}
		aIsListed, bIsListed = aIsListed || hasA, bIsListed || hasB
	}
	return !aIsListed || !bIsListed
}
