package replay_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"log"

	"twofold/replay"
	"twofold/rr"
)

// Record on the CPU, and check whichever device this machine would choose.
func Example() {
	ctx := context.Background()
	var file bytes.Buffer
	recorder, err := replay.NewRecorder(ctx, &file, rr.Options{Model: "fast", Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	if err := recorder.AddImage(ctx, image.NewGray(image.Rect(0, 0, 16, 9)), rr.SourceAuto); err != nil {
		log.Fatal(err)
	}
	if err := recorder.Close(); err != nil {
		log.Fatal(err)
	}

	report, err := replay.Verify(ctx, &file, rr.Options{})
	fmt.Println(report.Frames, err)
	// Output: 1 <nil>
}
