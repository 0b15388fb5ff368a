// Package hosttest helps the tests that try Twofold from other languages and inside other programs.
package hosttest

import (
	"bytes"
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"twofold/internal/dev/testenv"
	"twofold/internal/network/model"
)

// patience is how long a program may run before it counts as hung. A build with an empty cache must fit.
const patience = 8 * time.Minute

// Main is [testenv.Main] for tests that run the go command, whose build cache must not move with Twofold's.
func Main(m *testing.M) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.Setenv("GOCACHE", strings.TrimSpace(string(cache))); err != nil {
		log.Fatal(err)
	}
	testenv.Main(m)
}

// Shell runs commands in one folder, outside the repository.
type Shell struct {
	Folder string
	// Variables, in the form NAME=VALUE, are added to the environment. REPOSITORY is always set.
	Variables []string
}

// Repository returns the absolute path of the repository, from a test in a folder of integrations.
func Repository(tb testing.TB) string {
	tb.Helper()
	path, err := filepath.Abs("../..")
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Run runs a bash script with arguments, and returns its standard output. The script must succeed.
func (s Shell) Run(tb testing.TB, script string, arguments ...string) []byte {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	defer cancel()
	arguments = append([]string{"-euo", "pipefail", "-c", script, "bash"}, arguments...)
	command := exec.CommandContext(ctx, testenv.Tool(tb, "bash"), arguments...)
	command.Dir = s.Folder
	command.Env = append(append(command.Environ(), "REPOSITORY="+Repository(tb)), s.Variables...)
	command.WaitDelay = time.Second
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		if !utf8.Valid(output) {
			output = nil // it is pixels
		}
		tb.Fatalf("%s\n%v\n%s%s", script, err, output, &complaints)
	}
	return output
}

// SaveExample writes a file with the first block in a language, such as "c", of a page of the manual.
func (s Shell) SaveExample(tb testing.TB, page, language, name string) {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(Repository(tb), "docs", page))
	if err != nil {
		tb.Fatal(err)
	}
	block := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```$").FindSubmatch(text)
	if block == nil {
		tb.Fatalf("%s has no block of %s", page, language)
	}
	s.Save(tb, name, block[1])
}

// Save writes a file in the shell's folder.
func (s Shell) Save(tb testing.TB, name string, contents []byte) {
	tb.Helper()
	if err := os.WriteFile(filepath.Join(s.Folder, name), contents, 0o666); err != nil {
		tb.Fatal(err)
	}
}

// SaveModel writes a model's file, and returns the model that a reader gets. That can differ in the signs of zeros.
func (s Shell) SaveModel(tb testing.TB, name string, m *model.Model) *model.Model {
	tb.Helper()
	file, err := m.Marshal()
	if err != nil {
		tb.Fatal(err)
	}
	s.Save(tb, name, file)
	if m, err = model.Parse(file); err != nil {
		tb.Fatal(err)
	}
	return m
}
