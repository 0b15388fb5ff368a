package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"twofold/internal/media/atomicfile"
)

// grace is how long an interrupted run has to stop by itself. It may be waiting
// for a pipe, or be inside a codec that cannot be cancelled.
const grace = time.Second

// Main is Run for the real process: its arguments, its streams and its signals.
func Main() int {
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	// A closed pipe becomes a write error, so that we still clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	status := make(chan int, 1)
	go func() { status <- Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()
	select {
	case code := <-status:
		return code
	case received := <-interrupts:
		cancel()
		select {
		case <-status:
		case <-time.After(grace):
			atomicfile.Abandon()
		}
		dieOf(received)
		return exitFailure
	}
}

// dieOf ends the process by the signal itself, which is how a shell knows to
// stop its loop too. It returns only on systems that cannot do that.
func dieOf(s os.Signal) {
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(grace)
	}
}
