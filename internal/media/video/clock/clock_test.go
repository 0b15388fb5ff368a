package clock

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"twofold/internal/media/video/ffmpeg"
)

const (
	video, sound             = 0, 1
	framePeriod, soundPeriod = 40 * time.Millisecond, 32 * time.Millisecond
)

// recording returns the packets of so many frames and pieces of sound. The sound lags behind in the file.
func recording(start time.Duration, frames, sounds int) (packets []ffmpeg.Packet) {
	add := func(stream, count int, period time.Duration) {
		for i := range count {
			t := start + time.Duration(i)*period
			packets = append(packets, ffmpeg.Packet{
				Stream: stream, Decoded: t, Shown: t, Timed: true, Ordered: true, Duration: period, Key: true,
			})
		}
	}
	add(video, frames, framePeriod)
	add(sound, sounds, soundPeriod)
	place := func(p ffmpeg.Packet) time.Duration { return p.Decoded + time.Duration(p.Stream)*300*time.Millisecond }
	slices.SortStableFunc(packets, func(a, b ffmpeg.Packet) int { return cmp.Compare(place(a), place(b)) })
	return packets
}

// play returns the clock, and when each stream's packets are played.
func play(broadcast bool, packets []ffmpeg.Packet) (*Clock, [2][]time.Duration) {
	b := NewBuilder(broadcast, video)
	for _, p := range packets {
		b.Add(p, false)
	}
	c := b.Clock(0, true)
	var times [2][]time.Duration
	frames := c.Follow(video, framePeriod, 0)
	for _, p := range packets {
		if p.Stream == video {
			times[video] = append(times[video], frames.Time(p.Shown, true))
			continue
		}
		var offset time.Duration
		for _, shift := range c.Shifts(sound) {
			if shift.FirstPacket <= int64(len(times[sound])) {
				offset = shift.Offset
			}
		}
		times[sound] = append(times[sound], p.Shown+offset)
	}
	return c, times
}

func TestJoinedPartsFollowOneAnotherInStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 300 {
		var packets []ffmpeg.Packet
		var firsts [][2]int // each part's first frame and first piece of sound
		var counts [2]int
		var longest time.Duration
		for range 1 + random.IntN(6) {
			frames := 20 + random.IntN(100)
			sounds := frames*5/4 + random.IntN(13) - 6
			start := []time.Duration{time.Second, time.Hour, 20 * time.Hour}[random.IntN(3)]
			packets = append(packets, recording(start, frames, sounds)...)
			firsts = append(firsts, counts)
			counts = [2]int{counts[video] + frames, counts[sound] + sounds}
			longest += max(time.Duration(frames)*framePeriod, time.Duration(sounds)*soundPeriod)
		}
		c, times := play(true, packets)
		for part, first := range firsts {
			if a, b := times[video][first[video]], times[sound][first[sound]]; a != b {
				t.Fatalf("round %d: part %d has its picture at %v and its sound at %v", round, part, a, b)
			}
		}
		if slices.ContainsFunc(times[video], func(t time.Duration) bool { return t%framePeriod != 0 }) {
			t.Fatalf("round %d: frames are off the grid: %v", round, times[video])
		}
		if end := max(c.End(video), c.End(sound)); (end - longest).Abs() > framePeriod {
			t.Fatalf("round %d: it lasts %v, and its parts %v", round, end, longest)
		}
	}
}

func TestADamagedTimestampMovesNothingElse(t *testing.T) {
	whole := recording(time.Minute, 100, 125)
	_, want := play(true, whole)
	for i := 40; i < 60; i++ {
		for _, wrong := range []time.Duration{0, 30 * time.Second, 80 * time.Second, 5 * time.Hour} {
			packets := slices.Clone(whole)
			packets[i].Decoded, packets[i].Shown = wrong, wrong
			for _, broadcast := range []bool{true, false} {
				_, got := play(broadcast, packets)
				if !slices.Equal(got[video], want[video]) || !slices.Equal(got[sound], want[sound]) {
					t.Fatalf("packet %d at %v gives %v (broadcast: %v)", i, wrong, got, broadcast)
				}
			}
		}
	}
}

func TestGapsAreKeptWhereAPlayerKeepsThem(t *testing.T) {
	const second = time.Second
	resumedAt := func(t time.Duration) []ffmpeg.Packet { return append(recording(0, 25, 31), recording(t, 25, 31)...) }
	stillPicture := slices.DeleteFunc(recording(0, 250, 313), func(p ffmpeg.Packet) bool {
		return p.Stream == video && p.Shown >= second && p.Shown < 9*second
	})
	for name, c := range map[string]struct {
		broadcast bool
		packets   []ffmpeg.Packet
		want      time.Duration // of the first frame after the gap
	}{
		"a pause in a broadcast":      {true, resumedAt(30 * second), second},
		"a short loss of signal":      {true, resumedAt(3 * second), 3 * second},
		"a gap in another file":       {false, resumedAt(30 * second), 30 * second},
		"a still while sound goes on": {true, stillPicture, 9 * second},
	} {
		if _, times := play(c.broadcast, c.packets); times[video][25] != c.want {
			t.Errorf("after %s, the frame comes at %v", name, times[video][25])
		}
	}
}

// In FLV and ASF, ffmpeg gives packets a duration only once it has seen enough of them.
func TestMissingFramesAreFoundWithAndWithoutDurations(t *testing.T) {
	const period = 40 * time.Millisecond
	b := NewBuilder(false, video)
	for _, frame := range []int{0, 1, 2, 5, 6, 7, 8, 10} {
		stamp := time.Duration(frame) * period
		p := ffmpeg.Packet{Shown: stamp, Decoded: stamp, Timed: true, Ordered: true}
		if frame >= 7 {
			p.Duration = period
		}
		b.Add(p, false)
	}
	if gaps := b.Clock(0, true).Gaps; !slices.Equal(gaps, []Moment{{0, 3 * period}, {0, 9 * period}}) {
		t.Errorf("gaps at %v", gaps)
	}
}

// Matroska states no times of decoding, and ffmpeg has none for the first packets of a stream that is reordered.
func TestReorderedFramesFarApartAreNoJump(t *testing.T) {
	b := NewBuilder(false, video)
	for i, shown := range []int{0, 4, 2, 1, 3, 8, 6, 5, 7} {
		stamp := time.Duration(shown) * time.Second
		p := ffmpeg.Packet{Shown: stamp, Decoded: stamp, Timed: true, Duration: time.Second}
		if i >= 2 {
			p.Decoded, p.Ordered = time.Duration(i-2)*time.Second, true
		}
		b.Add(p, false)
	}
	if c := b.Clock(0, true); c.Jumps() || c.End(video) != 9*time.Second {
		t.Errorf("got %+v", c)
	}
}
