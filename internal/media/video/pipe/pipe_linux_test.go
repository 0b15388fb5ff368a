package pipe

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func newPipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		reader.Close()
		writer.Close()
	})
	Widen(writer)
	return reader, writer
}

func splicerOn(t *testing.T, writer *os.File) *splicer {
	t.Helper()
	s, err := newSplicer(writer)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// A reader such as pv passes the very pages on to other pipes. Here they all stay there, unread, until the writer has
// reused its buffer many times and is gone.
func TestSplicedBytesNeverChange(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	want := make([]byte, 3*hugePage)
	_, _ = random.Read(want)
	reader, writer := newPipe(t)
	s := splicerOn(t, writer)
	go func() {
		defer writer.Close()
		defer s.release()
		buffer := make([]byte, 3*shortWrite)
		for rest := want; len(rest) > 0; {
			n := copy(buffer[:1+rand.New(random).IntN(len(buffer))], rest)
			if _, err := s.Write(buffer[:n]); err != nil {
				t.Error(err)
			}
			rest = rest[n:]
		}
	}()

	var stores []io.Reader
	for ended := false; !ended; {
		storeReader, storeWriter := newPipe(t)
		stores = append(stores, storeReader)
		for held := 0; held < capacity/4 && !ended; {
			n, err := unix.Splice(int(reader.Fd()), nil, int(storeWriter.Fd()), nil, capacity/4, 0)
			if err != nil {
				t.Fatal(err)
			}
			held += int(n)
			ended = n == 0
		}
		storeWriter.Close()
	}
	if got, err := io.ReadAll(io.MultiReader(stores...)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%d bytes of %d came, and they differ (%v)", len(got), len(want), err)
	}
}

func TestAClosedPipeIsAnError(t *testing.T) {
	reader, writer := newPipe(t)
	reader.Close()
	s := splicerOn(t, writer)
	defer s.release()
	if _, err := s.Write(make([]byte, portion)); !errors.Is(err, syscall.EPIPE) {
		t.Errorf("got %v", err)
	}
}
