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
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Set fills the cell under a heading in the row that starts with some labels. It adds the column and the row if they are new.
func (t *Table) Set(labels []string, heading, cell string) {
	row := slices.IndexFunc(t.Rows, func(cells []string) bool { return slices.Equal(cells[:len(labels)], labels) })
	if row < 0 {
		row = len(t.Rows)
		t.Add(slices.Clone(labels)...)
	}
	column := slices.Index(t.Header[len(labels):], heading)
	if column < 0 {
		column, t.Header = len(t.Header)-len(labels), append(t.Header, heading)
	}
	for i, cells := range t.Rows {
		t.Rows[i] = append(cells, make([]string, len(t.Header)-len(cells))...)
	}
	t.Rows[row][len(labels)+column] = cell
}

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
	widths, rule := make([]int, len(t.Header)), make([]string, len(t.Header))
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(escape(cell)), 1)
			rule[i] = strings.Repeat("-", widths[i])
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", escape(t.Title))
	for _, row := range append([][]string{t.Header, rule}, t.Rows...) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], escape(cell))
		}
		text.WriteString("|\n")
	}
	return text.String() + "\n"
}
