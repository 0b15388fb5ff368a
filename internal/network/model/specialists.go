package model

import (
	"fmt"
	"slices"
	"strings"
)

// A network this small does better at one kind of input than at all of them. So a model of format 2 may hold a whole
// set of weights for a source: a specialist. It has the model's own stages, and so costs a frame no time.

// SourceNames returns the hints' names, in their order.
func SourceNames() []string { return []string{"auto", "photo", "render", "compressed"} }

// For returns the weights that run with a hint: its specialist, or else m itself.
func (m *Model) For(source Source) *Model {
	if specialist := m.Specialists[source]; specialist != nil {
		return specialist
	}
	return m
}

// Only returns a model without the weights that a hint does not run.
func (m *Model) Only(source Source) *Model {
	only := *m.For(source)
	only.Specialists = [Sources]*Model{}
	return &only
}

// WeightSets returns m, and then its specialists.
func (m *Model) WeightSets() []*Model {
	sets := []*Model{m}
	for _, specialist := range m.Specialists {
		if specialist != nil {
			sets = append(sets, specialist)
		}
	}
	return sets
}

// WeightSetFor returns where in WeightSets the weights for a hint are. It allocates nothing.
func (m *Model) WeightSetFor(source Source) int {
	if m.Specialists[source] == nil {
		return 0
	}
	set := 1
	for _, earlier := range m.Specialists[:source] {
		if earlier != nil {
			set++
		}
	}
	return set
}

// addSpecialists gives m a blank specialist for each source in a file's list.
func (m *Model) addSpecialists(list string) error {
	if list == "" {
		return nil
	}
	for name := range strings.SplitSeq(list, ",") {
		source := slices.Index(SourceNames(), name)
		if source < 0 || m.Specialists[source] != nil {
			return fmt.Errorf("the model's specialists are %q, and each must be another of %s",
				list, strings.Join(SourceNames(), ", "))
		}
		specialist, err := m.Blank()
		if err != nil {
			return err
		}
		if m.HasStrength() {
			specialist.giveStrength(m.DefaultStrength)
		}
		m.Specialists[source] = specialist
	}
	return nil
}

// specialistList is the reverse of addSpecialists.
func (m *Model) specialistList() string {
	var names []string
	for source, name := range SourceNames() {
		if m.Specialists[source] != nil {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
