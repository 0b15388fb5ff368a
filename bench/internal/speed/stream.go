package speed

import (
	"context"
	"io"
	"time"

	"twofold/rr"
)

// checked is how many frames go through a stream, and are compared, before it is timed. That is more than a stream has
// buffers. Comparing the timed ones too would measure the comparison.
const checked = 8

// stream sends one frame through an Upscaler again and again, as fast as it is taken.
func stream(ctx context.Context, p *pace, u Upscaler, src rr.Frame, want []byte) (Stream, error) {
	var sent, received []time.Time
	first := 0 // the first frame that counts
	read := func(f rr.Frame) error {
		if len(sent) >= checked && !p.next() {
			return io.EOF
		}
		copy(f.Planes[0].Pix, src.Planes[0].Pix)
		sent = append(sent, time.Now())
		if !p.warm {
			first = len(sent)
		}
		return nil
	}
	write := func(f rr.Frame) error {
		received = append(received, time.Now())
		if len(received) <= checked {
			return compare(f, want)
		}
		return nil
	}
	if err := u.Stream(ctx, rgba8, src.Size, read, write); err != nil {
		return Stream{}, err
	}
	var latencies, intervals []time.Duration
	for i := first; i < len(sent); i++ {
		latencies = append(latencies, received[i].Sub(sent[i]))
		intervals = append(intervals, received[i].Sub(received[i-1]))
	}
	// Timed from sending: results come in bursts, and a short run of them would seem faster than the device is.
	seconds := received[len(received)-1].Sub(sent[first]).Seconds()
	return Stream{float64(len(intervals)) / seconds, spreadOf(latencies), spreadOf(intervals)}, nil
}
