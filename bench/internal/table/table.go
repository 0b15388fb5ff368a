// Package table prints Markdown tables that also line up in a terminal.
package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Table is a title, a header and rows as wide as the header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string

	notes []string // stand under the table
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Set fills the cell under a heading, in the row that starts with some labels. A column or a row that is new is added.
func (t *Table) Set(labels []string, heading, cell string) {
	row := slices.IndexFunc(t.Rows, func(cells []string) bool { return slices.Equal(cells[:len(labels)], labels) })
	if row < 0 {
		row = len(t.Rows)
		t.Add(slices.Clone(labels)...)
	}
	if !slices.Contains(t.Header[len(labels):], heading) {
		t.Header = append(t.Header, heading)
	}
	for i, cells := range t.Rows {
		t.Rows[i] = append(cells, make([]string, len(t.Header)-len(cells))...)
	}
	column := len(labels) + slices.Index(t.Header[len(labels):], heading)
	t.Rows[row][column] = cell
}

// Noted returns a cell with a mark that leads to a note under the table, or as it is if the note is empty.
func (t *Table) Noted(cell, note string) string {
	if note == "" {
		return cell
	}
	if !slices.Contains(t.notes, note) {
		t.notes = append(t.notes, note)
	}
	return cell + " " + Mark(slices.Index(t.notes, note))
}

// Mark returns the sign of the note with some index.
func Mark(index int) string { return strings.Repeat("†", index+1) }

// Measured formats a figure. Zero stands for one that was not measured, and gives an empty cell.
func Measured(format string, figure float64) string {
	if figure == 0 {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

// escape keeps a file's name from ending its cell or its row.
var escape = strings.NewReplacer(`\`, `\\`, "|", `\|`, "<", `\<`, "\n", " ", "\r", " ").Replace

// String returns the table followed by an empty line, or nothing if it has no rows.
func (t *Table) String() string {
	if len(t.Rows) == 0 {
		return ""
	}
	widths := make([]int, len(t.Header))
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(escape(cell)), 1)
		}
	}
	var rule []string
	for _, width := range widths {
		rule = append(rule, strings.Repeat("-", width))
	}

	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", escape(t.Title))
	for _, row := range append([][]string{t.Header, rule}, t.Rows...) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], escape(cell))
		}
		text.WriteString("|\n")
	}
	for i, note := range t.notes {
		fmt.Fprintf(&text, "\n%s %s\n", Mark(i), escape(note))
	}
	return text.String() + "\n"
}

// Join returns several tables, one after another.
func Join(tables ...*Table) string {
	var text strings.Builder
	for _, t := range tables {
		text.WriteString(t.String())
	}
	return text.String()
}
