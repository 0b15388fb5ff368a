// Package ffmpeg runs the user's ffmpeg and ffprobe, and reads what they report.
package ffmpeg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"twofold/internal/media/video/pipe"
)

// ErrMissing means that ffmpeg or ffprobe is not on the PATH.
var ErrMissing = errors.New("this video needs ffmpeg and ffprobe, 5.1 or later: " +
	"install them (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg)")

// Session owns processes, so that none outlives the work that it was started for.
type Session struct {
	ctx     context.Context
	cancel  context.CancelFunc
	mutex   sync.Mutex // keeps Start from overlapping Close
	running sync.WaitGroup
}

// NewSession returns a session whose processes also end with ctx.
func NewSession(ctx context.Context) *Session {
	s := &Session{}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// Context ends when the session does.
func (s *Session) Context() context.Context { return s.ctx }

// Close kills what still runs, and waits for that. It interrupts whatever reads or writes their pipes.
func (s *Session) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cancel()
	s.running.Wait()
}

// Command describes a run.
type Command struct {
	Probe bool // run ffprobe, not ffmpeg
	Args  []string
	// OnLine, unless nil, is given every message down to the level "info", from a goroutine of its own.
	OnLine func(Line)

	PipeIn, PipeOut bool // ask for Process.In and Process.Out
	Stdin           io.Reader
	Stdout          io.Writer
}

// Process is a run of ffmpeg or ffprobe.
type Process struct {
	In, Out *os.File

	program string
	kill    context.CancelFunc
	log     log
	ended   chan struct{}
	err     error
	status  int
}

// Start starts a process. The caller must Wait for it, or Stop it.
func (s *Session) Start(c Command) (*Process, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	ctx, kill := context.WithCancel(s.ctx)
	p := &Process{program: "ffmpeg", kill: kill, log: log{onLine: c.OnLine}, ended: make(chan struct{})}
	options := []string{"-nostdin", "-nostats"}
	if c.Probe {
		p.program, options = "ffprobe", nil
	}
	level := "repeat+level+error"
	if c.OnLine != nil {
		level = "repeat+level+info"
	}
	args := slices.Concat([]string{"-hide_banner", "-loglevel", level}, options, c.Args)
	command := exec.CommandContext(ctx, p.program, args...)
	command.Env = append(command.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	command.Stdin, command.Stdout, command.Stderr = c.Stdin, c.Stdout, &p.log
	dieWithParent(command)

	theirEnds, err := p.connect(command, c)
	context.AfterFunc(ctx, func() { closeAll(p.In, p.Out) })
	if err == nil {
		started := make(chan error)
		s.running.Go(func() { p.supervise(ctx, command, started) })
		err = <-started
	}
	closeAll(theirEnds...)
	if err == nil {
		return p, nil
	}
	kill()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, ErrMissing
	}
	return nil, err
}

// connect makes the pipes. Those of package exec would close when the process ends, with frames still in them.
func (p *Process) connect(command *exec.Cmd, c Command) (theirEnds []*os.File, err error) {
	var stdin, stdout *os.File
	if c.PipeIn {
		stdin, p.In, err = os.Pipe()
		command.Stdin = stdin
	}
	if c.PipeOut && err == nil {
		p.Out, stdout, err = os.Pipe()
		command.Stdout = stdout
	}
	pipe.Widen(p.In)
	pipe.Widen(p.Out)
	return []*os.File{stdin, stdout}, err
}

// closeAll takes files that may be nil.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // pipes have nothing to flush
	}
}

func (p *Process) supervise(ctx context.Context, command *exec.Cmd, started chan<- error) {
	runtime.LockOSThread() // to Linux, the parent that must not die is this thread
	defer runtime.UnlockOSThread()
	defer close(p.ended)
	err := command.Start()
	started <- err
	if err != nil {
		return
	}
	err = command.Wait()
	p.status = command.ProcessState.ExitCode()
	switch {
	case ctx.Err() != nil:
		p.err = ctx.Err()
	case err != nil || p.log.writeFailed:
		p.err = fmt.Errorf("%s: %w", p.program, cmp.Or(p.log.summary(), err))
	}
}

// Wait returns how the process ended, and closes its pipes. An error that it logged and survived is no failure.
func (p *Process) Wait() error {
	<-p.ended
	p.kill()
	return p.err
}

// Ended is closed when the process has ended and all its messages have been passed on. Out may still hold data.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Stop ends the process, if it still runs.
func (p *Process) Stop() {
	p.kill()
	<-p.ended
}

// GaveUp reports, after Wait, whether the process failed by its own decision and not by a signal.
func (p *Process) GaveUp() bool {
	const caughtSignal = 255
	return p.status > 0 && p.status != caughtSignal
}

// Run starts a process and waits for it.
func (s *Session) Run(c Command) error {
	p, err := s.Start(c)
	if err != nil {
		return err
	}
	return p.Wait()
}

// FileURL keeps a name from being read as an option or a protocol.
func FileURL(path string) string { return "file:" + path }

// Seconds spells a time for an option, to the microsecond that ffmpeg counts in.
func Seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 6, 64) }
