package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// table numbers distinct entries in the order in which they are first seen.
type table struct {
	entries []string
	numbers map[string]int
}

func (t *table) add(entry string) (number int, isNew bool) {
	if number, found := t.numbers[entry]; found {
		return number, false
	}
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	t.numbers[entry] = len(t.entries)
	t.entries = append(t.entries, entry)
	return len(t.entries) - 1, true
}

// cFile is C source in the making. Its methods declare constants, each only once however often it is asked for, and
// return the expressions that stand for them.
type cFile struct {
	text     bytes.Buffer
	declared table
}

func (f *cFile) line(format string, arguments ...any) {
	fmt.Fprintf(&f.text, format+"\n", arguments...)
}

// braces returns the initialiser of a structure.
func braces(fields ...any) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = fmt.Sprint(field)
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

// quoted returns a string literal. Anything unusual is in octal, which cannot run on into the next character.
func quoted(text string) string {
	var literal strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			fmt.Fprintf(&literal, `\%03o`, c)
		} else {
			literal.WriteByte(c)
		}
	}
	return `"` + literal.String() + `"`
}

// pointer returns a pointer to an array with the given elements.
func (f *cFile) pointer(elementType string, elements ...string) string {
	if len(elements) == 0 {
		return "NULL"
	}
	initialiser := strings.Join(elements, ",\n")
	number, isNew := f.declared.add(elementType + initialiser)
	if isNew {
		f.line("static const %s array%d[] = {\n%s};", elementType, number, initialiser)
	}
	return fmt.Sprint("array", number)
}

// array returns two fields: a pointer to the elements, and their number.
func (f *cFile) array(elementType string, elements []string) string {
	return fmt.Sprintf("%s, %d", f.pointer(elementType, elements...), len(elements))
}

// words returns a tfvk_words.
func (f *cFile) words(words []uint32) string {
	const perLine = 16
	var lines []string
	for first := 0; first < len(words); first += perLine {
		var line []byte
		for _, word := range words[first:min(first+perLine, len(words))] {
			line = strconv.AppendUint(line, uint64(word), 10)
			line = append(line, ',')
		}
		lines = append(lines, string(line[:len(line)-1]))
	}
	return braces(f.pointer("uint32_t", lines...), len(words))
}

// bytes returns a tfvk_words for bytes whose number is a multiple of four.
func (f *cFile) bytes(data []byte) string { return f.words(wordsOf(data)) }

func wordsOf(data []byte) []uint32 {
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}

// export defines tfvk_KINDs, an array of tfvk_KIND, and tfvk_KIND_count.
func (f *cFile) export(kind string, elements []string) {
	f.line("const tfvk_%s tfvk_%[1]ss[] = {\n%s};", kind, strings.Join(elements, ",\n"))
	f.line("const uint32_t tfvk_%s_count = %d;", kind, len(elements))
}

// require makes the file fail to compile if a count is beyond one of the limits of data.h.
func (f *cFile) require(count int, limit string) {
	if number, isNew := f.declared.add(fmt.Sprint(count, limit)); isNew {
		f.line("typedef char within_%s_%d[%d <= %[1]s ? 1 : -1];", limit, number, count)
	}
}
