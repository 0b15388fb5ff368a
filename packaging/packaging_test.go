package main

import (
	"os/exec"
	"strings"
	"testing"

	"twofold/internal/app/cli"
	"twofold/internal/dev/testenv"
)

// awkward has in its text what roff and the shells would take for syntax.
var awkward = option{long: "odd", value: "X", usage: `.it's [a]: \n $(false) "b"`}

// run generates the files, and returns what a program prints in their folder.
func run(t *testing.T, program string, arguments ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Tool(t, program), arguments...)
	command.Dir = t.TempDir()
	command.Env = append(command.Environ(), "HOME="+command.Dir, "LC_ALL=C", "MANWIDTH=200")
	if err := write(command.Dir, append(options(cli.Flags()), awkward)); err != nil {
		t.Fatal(err)
	}
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v\n%s%s", program, err, output, &complaints)
	}
	return string(output)
}

func TestManPageShowsEveryFlag(t *testing.T) {
	page := strings.Join(strings.Fields(run(t, "man", "--warnings", "--nh", "--local-file", "man/man1/upscale.1")), " ")
	for _, o := range append(options(cli.Flags()), awkward) {
		want := strings.Join(strings.Fields(strings.Join(o.spellings(), ", ")+" "+o.value+" "+o.usage), " ")
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q:\n%s", want, page)
		}
	}
}

// Each script completes the line in its first argument, and prints the result.
var completers = map[string][]string{
	"bash": {"-c", `. bash-completion/completions/upscale
		read -ra COMP_WORDS <<<"${0/=/ = }"
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_upscale upscale "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
		echo "${COMPREPLY[@]}"`},
	"fish": {"--no-config", "-c", `source fish/vendor_completions.d/upscale.fish; complete -C $argv[1]`},
	// Zsh completes only in its line editor, so this types the line, a tab and a return into a terminal.
	"zsh": {"-fc", `zmodload zsh/zpty
		zpty shell zsh -fi
		zpty -w shell 'fpath=($PWD/zsh/vendor-completions $fpath); autoload compinit; compinit -uD'
		zpty -w shell 'upscale() { print -r "got: $* :"got }'
		zpty -w shell "$0"$'\t'
		zpty -r shell text '*:got*'
		print -r -- ${text##*got:}`},
}

func TestShellsComplete(t *testing.T) {
	for shell, script := range completers {
		for line, want := range map[string]string{
			"upscale --list-d":       "--list-devices",
			"upscale a b --source r": "render",
			"upscale --edge=w":       "wrap",
			"upscale -n be":          "best",
		} {
			if got := run(t, shell, append(script, line)...); !strings.Contains(got, want) {
				t.Errorf("%s completes %q to %q, want %q", shell, line, got, want)
			}
		}
	}
}
