package quality

import (
	"fmt"

	"twofold/bench/internal/table"
)

// Summary returns a table for each input, with a row for each method and a column for each group of pictures.
func Summary(means []Mean) []*table.Table {
	var tables []*table.Table
	inputs, byInput := table.Group(means, func(m Mean) string { return m.Input })
	for _, input := range inputs {
		t := &table.Table{Title: "Luma PSNR in dB / SSIM, " + input + " input", Header: []string{"Method"}}
		for _, m := range byInput[input] {
			cell := fmt.Sprintf("%.2f", m.Luma) + table.Measured(" / %.4f", m.SSIM)
			t.Set([]string{m.Method}, m.Group, t.Noted(cell, m.Note))
		}
		tables = append(tables, t)
	}
	return tables
}

// Tables returns one table for each group of pictures, with a row for each input and method.
func Tables(means []Mean) []*table.Table {
	var tables []*table.Table
	names, groups := table.Group(means, func(m Mean) string { return m.Group })
	for _, name := range names {
		t := &table.Table{Title: name, Header: []string{
			"Input", "Method", "Pictures", "Luma dB", "RGB dB", "SSIM",
			"Least lead on Lanczos, luma", "In RGB", "Most colour shift",
		}}
		for _, m := range groups[name] {
			t.Add(
				m.Input,
				t.Noted(m.Method, m.Note),
				fmt.Sprint(m.Pictures),
				fmt.Sprintf("%.2f", m.Luma),
				table.Measured("%.2f", m.RGB),
				table.Measured("%.4f", m.SSIM),
				m.LumaLead.String(),
				m.RGBLead.String(),
				table.Measured("%.2f", m.ColourShift),
			)
		}
		tables = append(tables, t)
	}
	return tables
}

// FaultTable returns one row for each input and method.
func FaultTable(faults []Faults) *table.Table {
	t := &table.Table{Title: "Faults, in 8-bit levels but for the grid", Header: []string{
		"Input", "Method", "Window grid", "Flicker on a pan", "Shimmer when still", "Tint on grey",
		"Gradient error, rms", "Gradient error, most",
	}}
	for _, f := range faults {
		t.Add(
			f.Input,
			t.Noted(f.Method, f.Note),
			table.Measured("%.1f%%", 100*f.Grid),
			fmt.Sprintf("%.2f", f.Flicker),
			table.Measured("%.3f", f.Shimmer),
			fmt.Sprint(f.Tint),
			table.Measured("%.3f", f.GradientRMS),
			table.Measured("%.2f", f.GradientMax),
		)
	}
	return t
}
