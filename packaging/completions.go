package main

import (
	"fmt"
	"strings"
)

// Bash splits --flag=value into three words. An empty reply falls back to file names.
const bashLayout = `_upscale() {
	local word=$2 flag=$3 words=
	[[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
	case $flag in
%s	*) [[ $word == -* ]] && words=%s ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _upscale upscale
`

func bashCompletion(all []option) string {
	var cases strings.Builder
	var flags []string
	for _, o := range all {
		flags = append(flags, "--"+o.long)
		if len(o.choices) > 0 {
			words := quote(strings.Join(o.choices, " "))
			fmt.Fprintf(&cases, "\t%s) words=%s ;;\n", strings.Join(o.spellings(), " | "), words)
		}
	}
	return fmt.Sprintf(bashLayout, &cases, quote(strings.Join(flags, " ")))
}

func zshCompletion(all []option) string {
	var script strings.Builder
	script.WriteString("#compdef upscale\n_arguments -s -S")
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`)
	for _, o := range all {
		values := "(" + strings.Join(o.choices, " ") + ")"
		if o.file {
			values = `_alternative "names\:name\:` + values + `" files\:file\:_files`
		}
		for _, name := range o.spellings() {
			spec := "[" + escape.Replace(o.usage) + "]"
			if o.value != "" {
				spec = "=" + spec + ":" + escape.Replace(o.value) + ":" + values
			}
			script.WriteString(" \\\n\t" + quote(name+spec))
		}
	}
	return script.String() + " \\\n\t'*:file:_files'\n"
}

func fishCompletion(all []option) string {
	var script strings.Builder
	for _, o := range all {
		script.WriteString("complete -c upscale -l " + o.long)
		if o.short != "" {
			script.WriteString(" -s " + o.short)
		}
		switch {
		case o.file:
			script.WriteString(" -r")
		case o.value != "":
			script.WriteString(" -x")
		}
		if len(o.choices) > 0 {
			script.WriteString(" -a " + quote(strings.Join(o.choices, " ")))
		}
		script.WriteString(" -d " + quote(o.usage) + "\n")
	}
	return script.String()
}

// quote makes text one word for bash, zsh and fish.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
