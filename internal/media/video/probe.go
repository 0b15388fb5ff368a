package video

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"twofold/internal/media/video/y4m"
)

// probe is what ffprobe says about a file.
type probe struct {
	Format struct {
		Name     string `json:"format_name"`
		Start    string `json:"start_time"`
		Duration string
		Size     int64 `json:",string"`
	}
	Streams []stream
	Frames  []struct { // the first few: some codecs tell of interlacing only there
		Stream     int `json:"stream_index"`
		Interlaced int `json:"interlaced_frame"`
	}
	PixelFormats []pixelFormat `json:"pixel_formats"`

	path  string
	video *stream
}

type stream struct {
	colour
	Index         int
	Type          string `json:"codec_type"`
	Codec         string `json:"codec_name"`
	Width, Height int
	PixelFormat   string `json:"pix_fmt"`
	Range         string `json:"color_range"`
	Siting        string `json:"chroma_location"`
	FieldOrder    string `json:"field_order"`
	Tick          string `json:"time_base"`
	BaseRate      string `json:"r_frame_rate"`
	MeanRate      string `json:"avg_frame_rate"`
	Frames        string `json:"nb_frames"`
	Reordering    int    `json:"has_b_frames"`
	Tags          struct {
		Language string
		Alpha    string `json:"alpha_mode"` // of VP8 and VP9, which keep it beside the frames
	}
	Disposition struct {
		Cover int `json:"attached_pic"`
	}
}

type pixelFormat struct {
	Name        string
	ChromaShift int `json:"log2_chroma_w"`
	RowShift    int `json:"log2_chroma_h"`
	Flags       struct{ RGB, Palette, Alpha int }
	Components  []struct {
		Depth int `json:"bit_depth"`
	}
}

// ffprobe fills report from a file. A fault that ffprobe survives is only logged.
func ffprobe(ctx context.Context, path string, options []string, report any) (logged, err error) {
	c := newChild(ctx, "ffprobe", slices.Concat([]string{"-of", "json"}, options, inputArgs(path))...)
	var text bytes.Buffer
	c.Stdout = &text
	if err := c.start(); err != nil {
		return nil, err
	}
	if err := c.wait(); err != nil && (c.ProcessState == nil || !c.ProcessState.Success()) {
		return c.log.err(), err
	}
	if err := json.Unmarshal(text.Bytes(), report); err != nil {
		return nil, fmt.Errorf("ffprobe's report: %w", err)
	}
	return c.log.err(), nil
}

func probeFile(ctx context.Context, path string) (*probe, error) {
	const options = "-show_format -show_streams -show_pixel_formats -read_intervals %+#12 " +
		"-show_entries frame=stream_index,interlaced_frame"
	p := &probe{path: path}
	if _, err := ffprobe(ctx, path, strings.Fields(options), p); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.Streams, func(s stream) bool { return s.Type == "video" && s.Disposition.Cover == 0 })
	if i < 0 {
		return nil, errors.New("it has no video stream")
	}
	p.video = &p.Streams[i]
	return p, nil
}

// has reports whether there is a stream of one of the types.
func (p *probe) has(types ...string) bool {
	return slices.ContainsFunc(p.Streams, func(s stream) bool { return slices.Contains(types, s.Type) })
}

func (p *probe) interlaced() bool {
	for _, f := range p.Frames {
		if f.Stream == p.video.Index && f.Interlaced != 0 {
			return true
		}
	}
	return slices.Contains([]string{"tt", "bb", "tb", "bt"}, p.video.FieldOrder)
}

// rate returns the usual frame rate. The base rate is the one that all timestamps fit, which may be that of the fields
// or of the clock.
func (p *probe) rate() y4m.Ratio {
	base, baseKnown := y4m.ParseRatio(p.video.BaseRate)
	mean, meanKnown := y4m.ParseRatio(p.video.MeanRate)
	switch {
	case meanKnown && (!baseKnown || base.Float() > 240 || p.interlaced()):
		return mean
	case baseKnown:
		return base
	}
	return y4m.Ratio{Num: 25, Den: 1}
}

// varies reports whether the frames come far from regularly.
func (p *probe) varies() bool {
	mean, known := y4m.ParseRatio(p.video.MeanRate)
	return known && math.Abs(mean.Float()/p.rate().Float()-1) > 0.05
}

// frames estimates the number of frames, or returns -1.
func (p *probe) frames() int64 {
	if n, _ := strconv.ParseInt(p.video.Frames, 10, 64); n > 0 {
		return n
	}
	if seconds, _ := strconv.ParseFloat(p.Format.Duration, 64); seconds > 0 {
		return int64(math.Ceil(seconds * p.rate().Float()))
	}
	return -1
}

// cleanCodecs are lossless, or so nearly that the network should not look for artefacts.
var cleanCodecs = strings.Fields("rawvideo v210 v410 r210 ffv1 huffyuv ffvhuff utvideo magicyuv lagarith png qtrle zmbv " +
	"tscc cscd flashsv fraps prores dnxhd cfhd")

func (s *stream) lossy() bool { return !slices.Contains(cleanCodecs, s.Codec) }
