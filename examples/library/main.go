// This program, a module of its own, doubles the PNG on standard input with package rr.
package main

import (
	"context"
	"image/png"
	"log"
	"os"

	"twofold/rr"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	small, err := png.Decode(os.Stdin)
	if err != nil {
		return err
	}
	upscaler, err := rr.New(ctx, rr.Options{})
	if err != nil {
		return err
	}
	defer upscaler.Close()
	large, err := upscaler.Upscale(ctx, small)
	if err != nil {
		return err
	}
	return png.Encode(os.Stdout, large)
}
