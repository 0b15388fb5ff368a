package engine

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"twofold/internal/network/backend"
	"twofold/internal/network/exact"
	"twofold/internal/network/model"
	"twofold/internal/pixels/frame"
)

// prepare starts afresh, as a new process would, and returns how many jobs that took.
func prepare(t *testing.T, f *fake, hardware string, m *model.Model) (int64, error) {
	t.Helper()
	d := gpuOf(f)
	d.Variants[0].hardware = hardware
	e, _ := openFor(t, machineOf(d), Options{Device: "0"}, m)
	f.runs.Store(0)
	err := e.Prepare(t.Context(), frame.RGBA8)
	return f.runs.Load(), err
}

func TestVerdictsAreKeptForWhatTheyCover(t *testing.T) {
	forgetFindings(t)
	right, wrong := &fake{}, &fake{fault: wrongBytes}
	lost := failing(backend.ErrDeviceLost)
	for _, step := range []struct {
		what     string
		backend  *fake
		hardware string
		model    *model.Model
		checks   bool
		err      error
	}{
		{"the first run", right, "driver 1", tiny, true, nil},
		{"the second", right, "driver 1", tiny, false, nil},
		{"other weights", right, "driver 1", model.Random(2, 1, ""), false, nil},
		{"another shape", right, "driver 1", model.Random(1, 2, ""), true, nil},
		{"another format", right, "driver 1", model.RandomIn(exact.Format1, 1, 1, ""), true, nil},
		{"another driver", wrong, "driver 2", tiny, true, backend.ErrInexact},
		{"that driver again", wrong, "driver 2", tiny, false, backend.ErrInexact},
		{"a failure that may pass", lost, "driver 3", tiny, true, backend.ErrDeviceLost},
		{"when it has passed", right, "driver 3", tiny, true, nil},
		{"the first driver again", right, "driver 1", tiny, false, nil},
	} {
		jobs, err := prepare(t, step.backend, step.hardware, step.model)
		if (jobs > 0) != step.checks || !errors.Is(err, step.err) {
			t.Errorf("%s: %d jobs and %v", step.what, jobs, err)
		}
	}
}

func TestDamagedVerdictsAreMadeAgain(t *testing.T) {
	forgetFindings(t)
	must(prepare(t, &fake{}, "driver", tiny))
	path, _ := readFindings()
	good := string(must(os.ReadFile(path)))
	tooLong := good + strings.Repeat("\n", maxFindingsBytes)
	for _, damaged := range []string{"", good[:len(good)-3], "\x00\xff" + good, tooLong} {
		must(0, os.WriteFile(path, []byte(damaged), 0o600))
		if must(prepare(t, &fake{}, "driver", tiny)) == 0 || must(prepare(t, &fake{}, "driver", tiny)) != 0 {
			t.Errorf("%.80q was trusted, or not replaced", damaged)
		}
	}
	must(0, os.RemoveAll(filepath.Dir(path)))
	must(0, os.WriteFile(filepath.Dir(path), nil, 0o600))
	if must(prepare(t, &fake{}, "driver", tiny)) == 0 {
		t.Error("with no folder for verdicts, nothing was checked")
	}
}

func TestEachFormatIsChecked(t *testing.T) {
	forgetFindings(t)
	video := frame.Format{Layout: frame.YCbCr420, Depth: 10}
	for _, format := range []frame.Format{frame.RGBA16, video} {
		d := gpuOf(&fake{fault: func(job *backend.Job) error {
			if job.Src.Format == format {
				return wrongBytes(job)
			}
			return nil
		}})
		e, _ := openOn(t, machineOf(d), Options{Device: "0"})
		if err := e.Prepare(t.Context(), format); !errors.Is(err, backend.ErrInexact) {
			t.Errorf("wrong bytes in %+v gave %v", format, err)
		}
	}
}
