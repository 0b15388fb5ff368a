package main

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"twofold/bench/internal/quality"
	"twofold/bench/internal/report"
	"twofold/bench/internal/sequence"
	"twofold/rr"
	"twofold/rr/weights"
)

func sequencesCommand(flags *pflag.FlagSet) action {
	subjects := defineSubjects(flags, append([]string{"default"}, weights.TemporalNames()...))
	out := defineOutput(flags)
	return func(ctx context.Context, folders []string, stdout io.Writer) error {
		paths, err := sequence.List(folders)
		if err != nil {
			return err
		}
		return subjects.withSequenceMethods(ctx, func(methods []sequence.Method) error {
			var r report.Report
			for _, path := range paths {
				clip, err := sequence.Load(path)
				if err != nil {
					return err
				}
				results, err := clip.Score(ctx, methods)
				if err != nil {
					return err
				}
				r.Sequences = append(r.Sequences, results...)
			}
			return out.write(stdout, r)
		})
	}
}

// withSequenceMethods is withMethods for subjects that may be temporal. Lanczos comes first, and those last.
func (s *subjects) withSequenceMethods(ctx context.Context, use func([]sequence.Method) error) error {
	singleFrame := *s
	singleFrame.models = nil
	var temporal []sequence.Method
	for _, path := range s.models {
		m, err := loadModel(path)
		if err != nil {
			return err
		}
		if !m.Temporal {
			singleFrame.models = append(singleFrame.models, path)
			continue
		}
		opened, err := rr.NewSequence(ctx, rr.Options{Model: path, Device: s.device, Notify: notify})
		if err != nil {
			return err
		}
		defer opened.Close()
		temporal = append(temporal, sequence.Temporal(nameOf(path), opened))
	}
	return singleFrame.withMethods(ctx, &settings{sources: []string{hinted}}, func(others []quality.Method) error {
		methods := []sequence.Method{sequence.SingleFrame(quality.Lanczos)}
		for _, m := range others {
			methods = append(methods, sequence.SingleFrame(m))
		}
		return use(append(methods, temporal...))
	})
}
