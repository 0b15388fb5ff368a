package rr_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log"

	"twofold/rr"
)

func Example() {
	ctx, picture := context.Background(), image.NewGray(image.Rect(0, 0, 32, 18))

	upscaler, err := rr.New(ctx, rr.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer upscaler.Close()
	large, err := upscaler.Upscale(ctx, picture)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%T %v\n", large, large.Bounds())
	// Output: *image.Gray (0,0)-(64,36)
}

func ExampleUpscaler_Resize() {
	ctx, picture := context.Background(), image.NewNRGBA(image.Rect(0, 0, 32, 18))
	upscaler, err := rr.New(ctx, rr.Options{Model: "fast", Source: rr.SourceRender, MaxPixels: 1_000_000})
	if err != nil {
		log.Fatal(err)
	}
	defer upscaler.Close()

	for _, size := range []image.Point{{96, 54}, {9600, 5400}} {
		resized, err := upscaler.Resize(ctx, picture, size.X, size.Y)
		switch {
		case errors.Is(err, rr.ErrTooLarge):
			fmt.Println(err)
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Println(resized.Bounds())
		}
	}
	// Output:
	// (0,0)-(96,54)
	// picture too large: 9600x5400 is more than the limit of 1000000 pixels
}

// A frame can point at memory that the caller has already.
func ExampleUpscaler_UpscaleFrame() {
	ctx := context.Background()
	upscaler, err := rr.New(ctx, rr.Options{Model: "fast"})
	if err != nil {
		log.Fatal(err)
	}
	defer upscaler.Close()

	frameOf := func(img *image.NRGBA) rr.Frame {
		return rr.Frame{
			Format: rr.Format{Depth: 8},
			Size:   img.Rect.Size(),
			Planes: [3]rr.Plane{{Pix: img.Pix, Stride: img.Stride}},
		}
	}
	src, dst := image.NewNRGBA(image.Rect(0, 0, 1, 1)), image.NewNRGBA(image.Rect(0, 0, 2, 2))
	copy(src.Pix, []byte{200, 100, 50, 255})
	err = upscaler.UpscaleFrame(ctx, frameOf(dst), frameOf(src))

	fmt.Println(dst.At(1, 1), err)
	// Output: {200 100 50 255} <nil>
}

func ExampleUpscaler_Stream() {
	ctx := context.Background()
	upscaler, err := rr.New(ctx, rr.Options{Model: "fast", Source: rr.SourceCompressed, Device: "all"})
	if err != nil {
		log.Fatal(err)
	}
	defer upscaler.Close()

	left := 3
	read := func(rr.Frame) error { // a decoder would fill the frame's planes
		if left--; left < 0 {
			return io.EOF
		}
		return nil
	}
	write := func(frame rr.Frame) error {
		_, err := fmt.Println(frame.Size, len(frame.Planes[0].Pix), len(frame.Planes[1].Pix))
		return err
	}
	format := rr.Format{Layout: rr.YCbCr420, Depth: 8}
	if err := upscaler.Stream(ctx, format, image.Pt(32, 18), read, write); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (64,36) 2304 576
	// (64,36) 2304 576
	// (64,36) 2304 576
}

func ExampleSequence() {
	ctx := context.Background()
	sequence, err := rr.NewSequence(ctx, rr.Options{Model: "temporal-fast"})
	if err != nil {
		log.Fatal(err)
	}
	defer sequence.Close()

	size := image.Pt(32, 18)
	frame := rr.Rendered{
		Colour: rr.NewFrame(rr.Format{Depth: 8}, size),
		Motion: make([]float32, 2*size.X*size.Y),
		Depth:  make([]float32, size.X*size.Y),
	}
	large := rr.NewFrame(frame.Colour.Format, size.Mul(2))
	for number := range 3 {
		frame.Jitter = rr.Jitter(number)
		// Here a renderer fills in the frame, sampling each pixel at its centre plus the jitter.
		if err := sequence.Upscale(ctx, large, frame); err != nil {
			log.Fatal(err)
		}
	}

	fmt.Println(large.Size)
	// Output: (64,36)
}
