// Package npztest writes NumPy archives for tests.
package npztest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
)

// Encode returns the file of one array. The type is NumPy's, such as "<f4", and values is a slice of numbers.
func Encode(numpyType string, values any, shape ...int) []byte {
	sides := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", numpyType, sides)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	file, err := binary.Append(append(file, header...), binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return file
}

// Save writes encoded arrays, by name, as an archive.
func Save(tb testing.TB, path string, arrays map[string][]byte) {
	tb.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, array := range arrays {
		entry, err := archive.Create(name + ".npy")
		if err != nil {
			tb.Fatal(err)
		}
		if _, err := entry.Write(array); err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		tb.Fatal(err)
	}
}
