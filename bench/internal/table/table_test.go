package table

import "testing"

func TestNamesStayInTheirCells(t *testing.T) {
	table := Table{Title: "Title", Header: []string{"name", "dB"}}
	if table.String() != "" {
		t.Error("a table without rows was printed")
	}
	table.Add("é|b\nc", "1")
	const want = "Title\n\n| name   | dB |\n| ------ | -- |\n| é\\|b c | 1  |\n\n"
	if got := table.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
