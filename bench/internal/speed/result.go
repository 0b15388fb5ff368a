// Package speed times upscalers on frames of our own scene, and sets each time against what the device could do.
package speed

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// ShaderKernel is the Kernel of an mpv shader, which uses no matrix units.
const ShaderKernel = "libplacebo"

// Result is one upscaler at one size. What could not be measured for a peer is left zero.
type Result struct {
	Method string `json:"method"`
	Ours   bool   `json:"ours,omitempty"`
	Device string `json:"device"`
	Driver string `json:"driver,omitempty"`
	OnCPU  bool   `json:"on_cpu,omitempty"`
	Kernel string `json:"kernel"`
	Height int    `json:"height"` // of the 16:9 input

	Frame  Spread  `json:"frame"` // time on the device
	Stages []Stage `json:"stages,omitempty"`
	MACs   int64   `json:"macs,omitempty"`
	Bytes  int64   `json:"bytes,omitempty"` // that the stages must read and write
	Peak   Peak    `json:"peak,omitzero"`
	Arena  int     `json:"arena_bytes,omitempty"`

	Hash   string `json:"hash,omitempty"` // of the output, which was the same in every one of Runs
	Runs   int    `json:"runs,omitempty"`
	Stream Stream `json:"stream,omitzero"`

	// Note says where a saved result comes from, if the present code did not give it.
	Note string `json:"note,omitempty"`
}

// Input names the size of the input.
func (r Result) Input() string { return fmt.Sprint(r.Height, "p") }

// Stage is one step of the network, summed over a frame's tiles.
type Stage struct {
	Name string `json:"name"`
	Time Spread `json:"time"`
	MACs int64  `json:"macs"`
}

// Peak is the most that a device does in a second, with the kernel's kind of arithmetic.
type Peak struct {
	MACs  float64 `json:"macs_per_second"`
	Bytes float64 `json:"bytes_per_second,omitempty"` // read and written together
}

// Stream is the pace from host memory to host memory with several frames in flight.
type Stream struct {
	FramesPerSecond float64 `json:"frames_per_second"`
	Latency         Spread  `json:"latency"`  // from handing a frame over to having its result
	Interval        Spread  `json:"interval"` // from one result to the next
}

// Spread sums up repeated times, in milliseconds.
type Spread struct {
	Median float64 `json:"median_ms"`
	P99    float64 `json:"p99_ms,omitempty"`
}

// spreadOf takes percentiles by nearest rank, so each is a time that was measured.
func spreadOf(times []time.Duration) Spread {
	sorted := slices.Sorted(slices.Values(times))
	at := func(percent float64) float64 {
		rank := int(math.Ceil(percent * float64(len(sorted)) / 100))
		return float64(sorted[rank-1]) / float64(time.Millisecond)
	}
	return Spread{at(50), at(99)}
}
