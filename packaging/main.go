// Packaging writes the man page and the shell completions of upscale, from the
// command's own flags, into a folder laid out like /usr/share.
//
//	go run ./packaging FOLDER
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"twofold/internal/app/cli"
)

// option is what the generators need to know of a flag.
type option struct {
	long, short string
	value       string // the value's name, or "" for a switch
	usage       string
	fallback    string   // the default, or "" if it is not worth a mention
	choices     []string // values to offer
	file        bool     // whether the value may be a path
}

func options(flags *pflag.FlagSet) []option {
	var all []option
	flags.VisitAll(func(f *pflag.Flag) {
		o := option{long: f.Name, short: f.Shorthand, choices: f.Annotations["choices"]}
		o.file = f.Annotations["file"] != nil
		o.value, o.usage = pflag.UnquoteUsage(f)
		if o.value != "" && f.DefValue != "[]" {
			o.fallback = f.DefValue
		}
		if !f.Hidden {
			all = append(all, o)
		}
	})
	return all
}

// spellings returns the ways to write the flag, the short one first.
func (o option) spellings() []string {
	if o.short == "" {
		return []string{"--" + o.long}
	}
	return []string{"-" + o.short, "--" + o.long}
}

var generators = map[string]func([]option) string{
	"man/man1/upscale.1":                     manPage,
	"bash-completion/completions/upscale":    bashCompletion,
	"zsh/vendor-completions/_upscale":        zshCompletion,
	"fish/vendor_completions.d/upscale.fish": fishCompletion,
}

func write(folder string, all []option) error {
	for name, generate := range generators {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(generate(all)), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: packaging FOLDER")
	}
	if err := write(os.Args[1], options(cli.Flags())); err != nil {
		log.Fatal(err)
	}
}
