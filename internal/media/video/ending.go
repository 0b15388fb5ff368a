package video

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// lastFrame says when a video's last frame comes and how long it stays, in seconds. No other frame needs a duration,
// since the next one's timestamp gives it. The zero value means that it stays as long as usual.
type lastFrame struct{ at, stays float64 }

// inspectEnd refuses a file that is cut off before any work is spent on it, and finds its last frame.
func (p *probe) inspectEnd(ctx context.Context) (lastFrame, error) {
	switch p.Format.Name {
	case "avi", "mpegts":
		return lastFrame{}, p.checkLength()
	case "mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm": // those that state their duration
		return p.findLastFrame(ctx)
	}
	return lastFrame{}, nil
}

// checkLength covers the containers in which ffmpeg takes a cut for the end.
func (p *probe) checkLength() error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := p.Format.Size
	if p.Format.Name == "mpegts" {
		if size%188 != 0 && size%192 != 0 && size%204 != 0 {
			return damaged(errors.New("its last packet is not whole"))
		}
		return nil
	}
	var chunk [8]byte
	for at := int64(0); at < size; at += at % 2 {
		n, _ := file.ReadAt(chunk[:], at)
		length := binary.LittleEndian.Uint32(chunk[4:])
		if n < len(chunk) || string(chunk[:4]) != "RIFF" || length == 1<<32-1 { // a stream states no length
			break
		}
		if at += int64(len(chunk)) + int64(length); at > size {
			return damaged(fmt.Errorf("it has %d bytes of %d", size, at))
		}
	}
	return nil
}

var cutOff = regexp.MustCompile("partial file|ended prematurely")

func (p *probe) findLastFrame(ctx context.Context) (last lastFrame, err error) {
	end, _ := strconv.ParseFloat(p.Format.Duration, 64)
	if end <= 0 {
		return last, nil
	}
	var tail struct {
		Packets []struct {
			Stream   int     `json:"stream_index"`
			Time     float64 `json:"pts_time,string"`
			Duration float64 `json:"duration_time,string"`
		}
	}
	options := fmt.Sprintf("-read_intervals %.3f%% -show_entries packet=stream_index,pts_time,duration_time", max(end-1, 0))
	if logged, _ := ffprobe(ctx, p.path, strings.Fields(options), &tail); logged != nil && cutOff.MatchString(logged.Error()) {
		return last, damaged(logged) // any other fault is for the decoder to judge
	}
	othersEnd := 0.0
	for _, packet := range tail.Packets {
		if packet.Stream != p.video.Index {
			othersEnd = max(othersEnd, packet.Time+packet.Duration)
		} else if packet.Time >= last.at {
			last = lastFrame{packet.Time, packet.Duration}
		}
	}
	// Durations are rounded to milliseconds, and that of a sound packet may be missing.
	const rounding, soundPacket = 0.002, 0.05
	if end > last.at { // newer ffprobes end an MP4 where its decoding does, which may be earlier
		last.stays = end - last.at
	}
	unusual := last.stays - 1/p.rate().Float()
	if othersEnd > end-soundPacket || last.stays < rounding || max(unusual, -unusual) < rounding {
		return lastFrame{}, nil
	}
	return last, nil
}
