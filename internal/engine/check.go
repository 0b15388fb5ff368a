package engine

import (
	"context"
	"errors"
	"fmt"

	"twofold/internal/engine/selfcheck"
	"twofold/internal/network/backend"
	"twofold/internal/network/model"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
)

// The verdicts, as they are stored.
const (
	passed = "passed"
	failed = "failed"
)

var errFailedBefore = fmt.Errorf("%w of an earlier run", backend.ErrInexact)

// verdictKey names everything that a verdict depends on.
func verdictKey(v Variant, m *model.Model, form plan.Form) string {
	return fmt.Sprintln("verdict", findingKey(v, m), form)
}

// checkOnce returns the stored verdict on a variant, and runs the self-check only if there is none.
func checkOnce(ctx context.Context, v Variant, m *model.Model, form plan.Form, losses int) error {
	switch loadFinding(verdictKey(v, m, form)) {
	case passed:
		return nil
	case failed:
		return errFailedBefore
	default:
		return checkAfresh(ctx, v, m, form, losses)
	}
}

// checkAfresh runs the self-check and stores the verdict. Any failure but a wrong result may be gone next time, and is
// not stored.
func checkAfresh(ctx context.Context, v Variant, m *model.Model, form plan.Form, losses int) error {
	open := func(ctx context.Context, stress *model.Model) (backend.Backend, error) {
		return v.open(ctx, stress, losses)
	}
	err := selfcheck.Run(ctx, open, m, form)
	if err == nil {
		storeFinding(verdictKey(v, m, form), passed)
	} else if errors.Is(err, backend.ErrInexact) {
		storeFinding(verdictKey(v, m, form), failed)
	}
	return err
}

// Verdict is the outcome of the self-check for one choice.
type Verdict struct {
	Choice
	Err error
}

// SelfCheck checks afresh every variant that the options leave open, on software devices too, and replaces the stored
// verdicts. The reference is what they are checked against, so it has no verdict.
func SelfCheck(ctx context.Context, o Options, m *model.Model) ([]Verdict, error) {
	found := survey(o)
	defer found.close()
	choices, err := found.everyChoice(o, m)
	if err != nil {
		return nil, err
	}
	var verdicts []Verdict
	for _, c := range choices {
		if c.Variant.needsCheck() {
			verdicts = append(verdicts, Verdict{c, checkCommonFormats(ctx, c.Variant, m)})
		}
	}
	return verdicts, ctx.Err()
}

func checkCommonFormats(ctx context.Context, v Variant, m *model.Model) error {
	formats := []frame.Format{frame.RGBA8, frame.RGBA16}
	if !m.Temporal {
		formats = append(formats, frame.Format{Layout: frame.YCbCr420, Depth: 8})
	}
	for _, format := range formats {
		if err := checkAfresh(ctx, v, m, plan.Form{Format: format, Fusion: v.fusionFor(m)}, 0); err != nil {
			return err
		}
	}
	return nil
}
