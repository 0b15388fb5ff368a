package seal

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func claimOf(content, settings string) Claim {
	input, _ := ReadInput(strings.NewReader(content))
	return input.Claim(settings)
}

// sealed returns a file with a finished seal between two parts.
func sealed(t *testing.T, before, after []byte) Memory {
	t.Helper()
	blank := Blank(claimOf("input", "settings"))
	file := Memory(slices.Concat(before, []byte(blank), after))
	if err := Finish(file, int64(len(file)), blank, true); err != nil {
		t.Fatal(err)
	}
	return file
}

// stateOf takes a file without a seal for changed.
func stateOf(t *testing.T, file Memory) State {
	t.Helper()
	s, err := Find(file, int64(len(file)), VideoReach)
	if err != nil {
		t.Fatal(err)
	}
	if s == nil {
		return Changed
	}
	state, err := s.State()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestSealIsFoundAnywhereAndKeepsItsClaim(t *testing.T) {
	want := claimOf("input", "settings")
	want.Damaged = true
	for _, before := range []int{0, 9, PictureReach - 3, PictureReach, 3 * PictureReach} {
		for _, after := range []int{0, 1, 5, 100} {
			file := sealed(t, noise(before), noise(after))
			s, err := Find(file, int64(len(file)), PictureReach)
			if err != nil || s == nil || s.Claim != want || stateOf(t, file) != Whole {
				t.Errorf("between %d and %d bytes: %+v, %v", before, after, s, err)
			}
		}
	}
}

func TestRecipeDependsOnContentAndSettings(t *testing.T) {
	base := claimOf("a", "b")
	if claimOf("c", "b").Recipe == base.Recipe || claimOf("a", "c").Recipe == base.Recipe {
		t.Error("another input or setting gives the same recipe")
	}
	if claimOf("a", "c").Origin != base.Origin || claimOf("c", "b").Origin == base.Origin {
		t.Error("the origin does not follow the content alone")
	}
}

func TestChangesAreToldFromCuts(t *testing.T) {
	const before, after = 20, 200
	file := sealed(t, noise(before), noise(after))
	body := before + length + checksumSize
	for i := range file {
		changed := slices.Clone(file)
		changed[i]++
		if got := stateOf(t, changed); got != Changed && (i < before || i >= body) {
			t.Errorf("with byte %d changed, the state is %d", i, got)
		}
		if got := stateOf(t, file[:i]); i >= body && got != CutOff {
			t.Errorf("cut to %d bytes, the state is %d", i, got)
		}
	}
	for name, edited := range map[string]Memory{
		"longer":                       append(slices.Clone(file), 0),
		"shorter, with its end marker": slices.Concat(file[:body+9], Memory("\xff\xd9")),
		"shorter, with another header": slices.Concat(Memory("x"), file[1:body+9]),
	} {
		if got := stateOf(t, edited); got != Changed {
			t.Errorf("%s: the state is %d", name, got)
		}
	}
}

func TestChecksumAfterTheSealIsRenewed(t *testing.T) {
	old := checksum([]byte(Blank(claimOf("input", "settings"))))
	file := sealed(t, nil, append(old[:], "rest"...))
	if want := checksum(file[:length]); !bytes.HasPrefix(file[length:], want[:]) || stateOf(t, file) != Whole {
		t.Errorf("got %q", file)
	}
}

func TestFinishNeedsItsBlank(t *testing.T) {
	if Finish(Memory("none"), 4, Blank(Claim{}), false) == nil || FinishY4M(Memory("none"), 4, Recipe{}) == nil {
		t.Error("a file without a blank was sealed")
	}
}

func TestY4M(t *testing.T) {
	video := func(mark string) Memory { return Memory("YUV4MPEG2 W1 H1 C444" + mark + "\nFRAME\nabc") }
	for mark, want := range map[string]bool{"": false, " " + Y4MMark: true, " " + Y4MMark + " XOTHER": false} {
		if file := video(mark); IsY4M(file) != want || FollowsY4M(file, int64(len(file)), Recipe{}) {
			t.Errorf("%q: want ours = %v, and never finished", mark, want)
		}
	}
	file := video(" " + Y4MBlank)
	size := int64(len(file))
	if err := FinishY4M(file, size, Recipe{1}); err != nil || !FollowsY4M(file, size, Recipe{1}) {
		t.Fatalf("%q does not follow its recipe (%v)", file, err)
	}
	if FollowsY4M(file, size, Recipe{2}) || FollowsY4M(file, size-1, Recipe{1}) {
		t.Error("another recipe, or a file that is cut off, counts as finished")
	}
}

func FuzzFind(f *testing.F) {
	f.Add([]byte("head" + Blank(Claim{}) + "tail"))
	f.Add([]byte("YUV4MPEG2 " + Y4MBlank + "\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if stateOf(t, file) == Whole || FollowsY4M(Memory(file), int64(len(file)), Recipe{}) {
			t.Errorf("%q passes for a finished file", file)
		}
	})
}
