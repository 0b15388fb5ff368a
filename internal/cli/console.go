package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// console is standard error, shared by messages and one progress bar. It is
// safe across goroutines.
type console struct {
	w     io.Writer
	quiet bool

	mutex sync.Mutex
	bar   *progressbar.ProgressBar
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// notef prints a warning or a note, unless --quiet was given.
func (c *console) notef(format string, args ...any) {
	if !c.quiet {
		c.line(fmt.Sprintf(format, args...))
	}
}

// line prints a message. Control characters in it, which file names and
// libraries' errors may bring, are spelled out so that they cannot steer the terminal.
func (c *console) line(message string) {
	var text strings.Builder
	for _, r := range message {
		if unicode.IsControl(r) && r != '\n' {
			text.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			text.WriteRune(r)
		}
	}
	c.print("upscale: " + text.String() + "\n")
}

func (c *console) print(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear() // its next step draws it again
	}
	_, _ = io.WriteString(c.w, text) // there is nowhere left to report a failure
}

// progress is the bar of a long job.
type progress struct{ console *console }

// progress starts a bar with the rate and the time left, on a terminal only. A
// total of -1 is unknown.
func (c *console) progress(total int64, unit string) progress {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.quiet && total != 0 && isTerminal(c.w) {
		c.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(c.w), progressbar.OptionSetItsString(unit), progressbar.OptionShowIts(),
			progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	return progress{c}
}

func (p progress) add(n int) {
	p.console.mutex.Lock()
	defer p.console.mutex.Unlock()
	if p.console.bar != nil {
		_ = p.console.bar.Add(n) // a video's total is only an estimate
	}
}

func (p progress) done() {
	p.console.mutex.Lock()
	defer p.console.mutex.Unlock()
	if p.console.bar != nil {
		_ = p.console.bar.Clear()
		p.console.bar = nil
	}
}
