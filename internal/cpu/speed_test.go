//go:build cgo && unix

package cpu

import (
	"image"
	"syscall"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/reference"
	"twofold/internal/pixels/frame"
	"twofold/rr/weights"
)

// BenchmarkKernels counts processor time, so its figures hold on a busy machine.
func BenchmarkKernels(b *testing.B) {
	for _, name := range []string{"default", "fast"} {
		file, err := weights.Read(name)
		if err != nil {
			b.Fatal(err)
		}
		m, err := model.Parse(file)
		if err != nil {
			b.Fatal(err)
		}
		for _, set := range Sets() {
			b.Run(name+"/"+set, func(b *testing.B) {
				rate := measure(b, open(b, set, m), newJob(m, frame.RGBA8, image.Pt(1280, 720)))
				b.ReportMetric(100*rate/corePeak(b), "%peak")
			})
		}
		b.Run(name+"/reference", func(b *testing.B) {
			measure(b, reference.Backend{}, newJob(m, frame.RGBA8, image.Pt(128, 72)))
		})
	}
}

// measure reports and returns the multiply-adds in a second of one core's time.
func measure(b *testing.B, cpu backend.Backend, job *backend.Job) float64 {
	b.Helper()
	var macs int64
	start := processorSeconds(b)
	for b.Loop() {
		if err := cpu.Run(b.Context(), job); err != nil {
			b.Fatal(err)
		}
		for i := range job.Pass.Stages {
			macs += job.Pass.Stages[i].MACs
		}
	}
	rate := float64(macs) / (processorSeconds(b) - start)
	b.ReportMetric(rate/1e9, "GMAC/core-s")
	return rate
}

// corePeak returns the f32 multiply-adds in a second of one core's time, with the widest vectors.
func corePeak(b *testing.B) float64 {
	b.Helper()
	macs, start := 0.0, processorSeconds(b)
	for range 20 {
		macs += probe(usable[0].kernel)
	}
	return macs / (processorSeconds(b) - start)
}

func processorSeconds(b *testing.B) float64 {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
