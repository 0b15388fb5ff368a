package viewer

import (
	"image"
	"slices"

	"twofold/internal/app/viewer/media"
	"twofold/internal/network/plan"
	"twofold/internal/pixels/frame"
	"twofold/rr/weights"
)

// governed names the models that are chosen automatically, from the quickest to the sharpest.
var governed = []string{"fast", "default", "best"}

// models is those, then the other built-in ones, and then the user's files.
type models []*media.Model

// loadModels loads the built-in models and the named ones.
func loadModels(read func(name string) ([]byte, error), names ...string) (all models, err error) {
	for _, name := range slices.Concat(governed, weights.Names(), names) {
		if name == "" || all.named(name) != nil {
			continue
		}
		file, err := read(name)
		if err != nil {
			return nil, err
		}
		m, err := media.ParseModel(name, file)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

// named returns nil for any other name.
func (all models) named(name string) *media.Model {
	if i := slices.IndexFunc(all, func(m *media.Model) bool { return m.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// forSingleFrames leaves out the temporal models, which only a recording of theirs can feed.
func (all models) forSingleFrames() models {
	return slices.DeleteFunc(slices.Clone(all), func(m *media.Model) bool { return m.Temporal })
}

// costs returns the work of each governed model.
func (all models) costs() []float64 {
	costs := make([]float64, len(governed))
	for i := range costs {
		for _, stage := range plan.NewPass(all[i].Model, plan.Form{Format: frame.RGBA8}, image.Pt(64, 64)).Stages {
			costs[i] += float64(stage.MACs)
		}
	}
	return costs
}

// modelFor also returns the governor's level if the choice is the governor's, and else -1.
func (a *app) modelFor(f media.Frame) (m *media.Model, level int) {
	switch {
	case a.named != nil:
		return a.named, -1
	case a.record != nil:
		return a.record.model, -1
	case f.Model != nil:
		return f.Model, -1
	case f.Moving:
		return a.models[a.governor.Level()], a.governor.Level()
	}
	return a.models.named("default"), -1
}

// strengthFor returns the strength with which a model runs on a frame.
func (a *app) strengthFor(m *media.Model, f media.Frame) int {
	switch {
	case a.Strength != nil:
		return *a.Strength
	case m == f.Model:
		return f.Strength
	}
	return m.DefaultStrength
}
