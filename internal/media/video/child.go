package video

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// ErrNoFFmpeg means that ffmpeg or ffprobe is not on the PATH.
var ErrNoFFmpeg = errors.New("video other than Y4M needs ffmpeg and ffprobe, 5.1 or later: " +
	"install them (apt install ffmpeg, brew install ffmpeg or winget install ffmpeg)")

// child is a run of ffmpeg or ffprobe.
type child struct {
	*exec.Cmd
	ctx  context.Context
	kill context.CancelFunc
	log  errorLog
	// wait returns how the child ended. Any logged error is a failure: ffmpeg exits with 0 after a cut-off input, and
	// some versions do after a full disk.
	wait func() error
}

func newChild(ctx context.Context, program string, args ...string) *child {
	c := &child{}
	c.ctx, c.kill = context.WithCancel(ctx)
	c.Cmd = exec.CommandContext(c.ctx, program, append([]string{"-hide_banner", "-loglevel", "repeat+level+error"}, args...)...)
	c.Env = append(c.Environ(), "AV_LOG_FORCE_NOCOLOR=1")
	c.Stderr, c.WaitDelay = &c.log, time.Second
	c.wait = sync.OnceValue(func() error {
		defer c.kill()
		err := c.Wait()
		if c.ctx.Err() != nil {
			return c.ctx.Err()
		}
		if logged := c.log.err(); logged != nil {
			err = logged
		}
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		return nil
	})
	return c
}

func (c *child) start() error {
	err := c.Start()
	if err != nil {
		c.kill()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return ErrNoFFmpeg
	}
	return err
}

// stop ends the child, if it still runs, and waits for that.
func (c *child) stop() {
	c.kill()
	_ = c.wait()
}

// fileURL keeps a name from being read as an option or a protocol.
func fileURL(path string) string { return "file:" + path }

// inputArgs names an input, which may open nothing but files.
func inputArgs(path string) []string {
	return []string{"-protocol_whitelist", "file", "-i", fileURL(path)}
}

// errorLog keeps the first errors that a child prints. Lines without ffmpeg's level are encoders' chatter.
type errorLog struct {
	mutex   sync.Mutex
	partial string
	lines   []string
}

var errorLine = regexp.MustCompile(`\[(?:error|fatal|panic)\] +(\S.*)`)

func (l *errorLog) Write(text []byte) (int, error) {
	const maxLines, maxLength = 3, 4096
	l.mutex.Lock()
	defer l.mutex.Unlock()
	lines := strings.Split(l.partial+string(text), "\n")
	last := lines[len(lines)-1]
	l.partial = last[:min(len(last), maxLength)]
	for _, line := range lines[:len(lines)-1] {
		if match := errorLine.FindStringSubmatch(line); match != nil && len(l.lines) < maxLines {
			message := strings.TrimRight(strings.Replace(match[1], fileURL(""), "", 1), ". \r")
			if !slices.Contains(l.lines, message) {
				l.lines = append(l.lines, message)
			}
		}
	}
	return len(text), nil
}

func (l *errorLog) err() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(l.lines, "; "))
}
