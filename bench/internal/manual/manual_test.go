package manual

import (
	"strings"
	"testing"

	"twofold/bench/internal/protocol"
	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/speed"
)

func TestTheHeadlineTakesEachKindsQuickestKernelOnOneGPU(t *testing.T) {
	timed := func(method, device, kernel string, height int, ms float64) speed.Result {
		return speed.Result{
			Method: method, Ours: method == "fast", Device: device, OnCPU: device == "CPU",
			Kernel: kernel, Height: height, Frame: speed.Spread{Median: ms},
		}
	}
	scored := func(method, input string, db float64) quality.Mean {
		score := protocol.Score{Luma: db}
		return quality.Mean{Group: "Urban100", Input: input, Method: method, Pictures: 1, Score: score}
	}
	noted := timed("Peer", "old GPU", speed.ShaderKernel, 720, 12.34)
	noted.Note = "On the old GPU."
	r := results{builtIn: []string{"fast"}, Report: report.Report{
		Speed: []speed.Result{
			noted,
			timed("Unnoted", "old GPU", speed.ShaderKernel, 720, 1),
			timed("fast", "old GPU", "portable-dot", 720, 0.01),
			timed("fast", "new GPU", "coopmat-int8", 720, 0.5),
			timed("fast", "new GPU", "coopmat-lanes", 720, 0.25),
			timed("fast", "new GPU", "coopmat-lanes", 360, 0.1),
			timed("fast", "new GPU", "portable-dot", 720, 1.5),
			timed("fast", "new GPU", "portable-f16", 720, 2),
			timed("fast", "CPU", "simd", 720, 0.02),
		},
		Means: []quality.Mean{
			scored("fast", "box", 29), scored("fast", "bicubic", 30), scored("fast, auto", "bicubic", 28),
			scored("Peer", "bicubic", 27), scored("Unnoted", "bicubic", 26),
		},
	}}
	text := strings.Join(strings.Fields(r.headline().String()), " ")
	const want = "-- | | Peer † | 12.3 | 12.3 | 27.00 | | `fast` | 0.250 | 1.50 | 30.00 / 29.00 | † On the old GPU."
	if !strings.HasSuffix(text, want) || !strings.Contains(text, "new GPU") {
		t.Errorf("%s\ndoes not end in\n%s", text, want)
	}
}
