package main

import (
	"fmt"
	"strings"

	"twofold/internal/app/cli"
)

const manLayout = `.TH UPSCALE 1 "" Twofold
.SH NAME
upscale \- enlarge pictures and video with a neural network
.SH SYNOPSIS
%s
.SH DESCRIPTION
%s
.SH OPTIONS
%s.SH EXIT STATUS
0 if every output is right, 1 after a failure, 2 for wrong usage,
and 3 if every output was written but a video was damaged.
An output appears under its name only when it is whole.
A file that Twofold did not make is replaced only with \-\-force.
.SH EXAMPLES
.nf
upscale in.png out.png
upscale \-\-scale 4 photos/ large/
upscale \-\-format same *.jpg *.heic large/
upscale clip.mp4 large.mp4
.fi
.SH SEE ALSO
.BR ffmpeg (1),
.BR vips (1),
and the manual in
.IR /usr/share/doc/twofold .
`

func manPage(all []option) string {
	var list strings.Builder
	for _, o := range all {
		fmt.Fprintf(&list, ".TP\n\\fB%s\\fR", roff(strings.Join(o.spellings(), ", ")))
		if o.value != "" {
			fmt.Fprintf(&list, " \\fI%s\\fR", roff(o.value))
		}
		fmt.Fprintf(&list, "\n%s", roff(o.usage))
		if o.fallback != "" {
			fmt.Fprintf(&list, " (default %s)", roff(o.fallback))
		}
		list.WriteString("\n")
	}
	return fmt.Sprintf(manLayout, roff(cli.Synopsis), roff(cli.Description), &list)
}

// roff makes text print as it is. \& has no width, and keeps a line's first
// character from being read as a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n", "\n\\&").Replace(text)
}
