// Upscale enlarges pictures, folders of pictures and video with a neural
// network, to the same bytes on every device. Run it with --help for its flags.
package main

import (
	"os"

	"twofold/internal/app/cli"
)

func main() { os.Exit(cli.Main()) }
