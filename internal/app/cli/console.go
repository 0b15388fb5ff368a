package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// console is standard error, shared by messages and one status line. It is
// safe across goroutines.
type console struct {
	w     io.Writer
	quiet bool

	mutex sync.Mutex
	shown int // the length of the status line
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
	_, _ = io.WriteString(c.w, c.erase()+text) // there is nowhere left to report a failure
}

// status replaces the last line of a terminal, until the next message.
func (c *console) status(text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, _ = io.WriteString(c.w, c.erase()+text)
	c.shown = len(text)
}

// erase returns what clears the status line, without escape codes.
func (c *console) erase() (text string) {
	if c.shown > 0 {
		text = "\r" + strings.Repeat(" ", c.shown) + "\r"
		c.shown = 0
	}
	return text
}
