package pipe

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// capacity is the largest pipe that Linux allows any user.
	capacity = 1 << 20
	// hugePage is the unit in which a splicer takes memory.
	hugePage = 2 << 20
	// portion is how much a splicer copies before it hands that on, so that the reader is never left waiting.
	portion = capacity / 4
	// shortWrite is the length below which an ordinary write is as quick.
	shortWrite = 64 << 10
)

// Widen enlarges a pipe's buffer. With the usual 64 KiB, the two ends take turns a hundred times a frame. Anything but
// a pipe is left alone.
func Widen(stream any) {
	file, ok := stream.(syscall.Conn)
	if !ok {
		return
	}
	if raw, err := file.SyscallConn(); err == nil {
		// Failure only costs speed.
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, capacity) })
	}
}

// Writer returns the quickest way to write to w, and a function that frees what that takes. It buffers nothing.
func Writer(w io.Writer) (fast io.Writer, release func()) {
	Widen(w)
	if file, ok := w.(*os.File); ok && isPipe(file) && hasHugePages() {
		if s, err := newSplicer(file); err == nil {
			return s, s.release
		}
	}
	return w, func() {}
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// hasHugePages reports whether fresh memory is cheap. In pages of 4 KiB it costs more than splicing saves.
func hasHugePages() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !strings.Contains(string(setting), "[never]")
}

// splicer gives a pipe pages of memory in place of bytes to copy. An ordinary write allocates and fills pages while it
// holds the pipe's lock, so that writer and reader never work at the same time.
//
// A page that has been given must never change, and there is no telling when it has been read: the reader may pass
// it on to another pipe. So no byte of the page is written twice. When it is full, the kernel is told to drop it from
// our address space, and the next touch brings a fresh one.
type splicer struct {
	file    *os.File
	raw     syscall.RawConn
	mapping []byte
	page    []byte // the aligned part of mapping
	used    int
	refused bool // the system does not allow vmsplice
}

func newSplicer(file *os.File) (*splicer, error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	mapping, err := unix.Mmap(-1, 0, 2*hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	toBoundary := -uintptr(unsafe.Pointer(&mapping[0])) % hugePage
	page := mapping[toBoundary:][:hugePage]
	_ = unix.Madvise(page, unix.MADV_HUGEPAGE) // failure only costs speed
	return &splicer{file: file, raw: raw, mapping: mapping, page: page}, nil
}

func (s *splicer) release() { _ = unix.Munmap(s.mapping) } // the pipe keeps the pages that it holds

func (s *splicer) Write(data []byte) (written int, err error) {
	if len(data) < shortWrite || s.refused {
		return s.file.Write(data)
	}
	for written < len(data) {
		if s.used == hugePage {
			if err := unix.Madvise(s.page, unix.MADV_DONTNEED); err != nil {
				return s.giveUp(data, written)
			}
			s.used = 0
		}
		part := s.page[s.used:min(s.used+portion, hugePage)]
		part = part[:copy(part, data[written:])]
		s.used += len(part)
		n, err := s.splice(part)
		written += n
		if err != nil {
			return s.giveUp(data, written)
		}
	}
	return written, nil
}

// giveUp writes the rest in the ordinary way. If the pipe itself is at fault, that says so in the usual words.
func (s *splicer) giveUp(data []byte, written int) (int, error) {
	s.refused = true
	n, err := s.file.Write(data[written:])
	return written + n, err
}

func (s *splicer) splice(part []byte) (given int, err error) {
	waitErr := s.raw.Write(func(fd uintptr) (finished bool) {
		for given < len(part) {
			vector := unix.Iovec{Base: &part[given]}
			vector.SetLen(len(part) - given)
			var n int
			n, err = unix.Vmsplice(int(fd), []unix.Iovec{vector}, 0)
			switch {
			case err == nil:
				given += n
			case errors.Is(err, unix.EAGAIN):
				return false
			case !errors.Is(err, unix.EINTR):
				return true
			}
		}
		return true
	})
	return given, errors.Join(err, waitErr)
}
