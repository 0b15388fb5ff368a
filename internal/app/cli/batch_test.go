package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"twofold/internal/media/imagefile/imagetest"
)

func TestFolderIsMirrored(t *testing.T) {
	scratch(t, "in/a.png", "in/a.jpg", "in/deep/er/b.tiff", "in/z.png")
	imagetest.WriteFile(t, []byte("\xd0\xcf\x11\xe0"), "in/Thumbs.db")
	imagetest.WriteFile(t, []byte("attributes"), "in/._z.png")
	imagetest.WriteFile(t, imagetest.ReadFile(t, "in/z.png")[:100], "in/deep/cut.png")
	for _, first := range []string{"4 written", "0 written, 4 already finished"} {
		got := expect(t, exitFailure, "in in/out --json",
			first, "2 passed over", "in/deep/cut.png: damaged PNG", "1 of 5 pictures failed")
		failures := decodeJSON[summary](t, got.stdout).Failures
		if len(failures) != 1 || failures[0].Input != "in/deep/cut.png" || strings.Contains(got.stderr, "\r") {
			t.Errorf("got %+v", got)
		}
		expectFiles(t, "in/out", "a.png.png", "a.jpg.png", "deep/er/b.png", "z.png")
	}
	expect(t, exitOK, "in/a.jpg alone.png")
	expectSameFiles(t, "alone.png", "in/out/a.jpg.png")
	expect(t, exitOK, "in/deep/er other -f JPEG")
	expectFiles(t, "other", "b.jpg")
}

func TestOnlyFinishedPicturesAreSkipped(t *testing.T) {
	scratch(t, "in/a.png", "in/b.png", "in/c.png", "day2/a.png")
	expect(t, exitOK, "in out", "3 written")
	expect(t, exitOK, "in out --force", "3 written")
	expect(t, exitOK, "in out -s 3", "3 written")
	setTime(t, time.Now().Add(time.Hour), "in/a.png")
	expect(t, exitOK, "in out -s 3", "0 written")

	// Frames are renumbered, and keep their old times.
	b, c := imagetest.ReadFile(t, "in/b.png"), imagetest.ReadFile(t, "in/c.png")
	setTime(t, time.Unix(1, 0), imagetest.WriteFile(t, c, "in/b.png"), imagetest.WriteFile(t, b, "in/c.png"))
	expect(t, exitOK, "in out -s 3", "2 written, 1 already finished")

	expect(t, exitOK, "day2 out -s 3", "1 written")
	expect(t, exitOK, "day2/a.png want.png -s 3")
	expectSameFiles(t, "out/a.png", "want.png")
}

func setTime(t *testing.T, when time.Time, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := os.Chtimes(name, when, when); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCutOffOutputsAreDoneAgain(t *testing.T) {
	scratch(t, "in/a.png")
	for _, format := range ownFormats {
		line, out := "in out --metadata none -f "+format, "out/a."+format
		expect(t, exitOK, line)
		whole := imagetest.ReadFile(t, out)
		for _, length := range []int{0, len(whole) * 2 / 3, len(whole) - 2, len(whole) - 1} {
			imagetest.WriteFile(t, whole[:length], out)
			if expect(t, exitOK, line, "1 written"); !bytes.Equal(imagetest.ReadFile(t, out), whole) {
				t.Errorf("%s, cut to %d bytes, was not made whole", out, length)
			}
		}
	}
}

func TestEarlierResultsAreNoInputs(t *testing.T) {
	scratch(t, "in/a.png", "in/sub/b.jpg", "other.png")
	expect(t, exitOK, "in in/first")
	expect(t, exitOK, "in/a.png in/renamed.png")
	imagetest.WriteFile(t, imagetest.ReadFile(t, "other.png"), "in/sub/b.jpg") // edited since
	expect(t, exitOK, "in in/second", "2 written, 3 passed over as earlier results")
	expectFiles(t, "in/second", "a.png", "sub/b.png")

	// Results are inputs like any other where their originals are not there too, or when they are named.
	save(t, "in/second/new.png", imagetest.Gradient(4, 4, 0))
	expect(t, exitOK, "in/second third", "3 written")
	expect(t, exitOK, "in/a.png in/renamed.png fourth/", "2 written")
}

func TestSeveralInputs(t *testing.T) {
	scratch(t, "a.jpg", "b.png", "sub/c.tiff")
	imagetest.WriteFile(t, []byte("text"), "notes.txt")
	expect(t, exitOK, "a.jpg b.png sub out/", "3 written")
	expect(t, exitOK, "-o out a.jpg b.png", "2 already finished")
	expect(t, exitFailure, "a.jpg gone.png notes.txt out", "gone.png: no such file", "notes.txt: not a", "2 of 3")
	expectFiles(t, "out", "a.png", "b.png", "sub/c.png")
	expect(t, exitFailure, "a.jpg b.png . --force", "would replace the input")
}

func TestFormatSame(t *testing.T) {
	scratch(t, "in/a.JPEG", "in/a.png", "in/b.tif", "in/c.webp")
	imagetest.WriteFile(t, imagetest.ReadFile(t, "in/a.JPEG"), "in/misnamed.png")
	imagetest.Convert(t, nil, "in/a.png in/d.bmp")
	expect(t, exitOK, "in out -f same", "6 written")
	expectFiles(t, "out", "a.JPEG", "a.png", "b.tif", "c.webp", "misnamed.jpg", "d.png")
	got := imagetest.Convert(t, nil, "out/a.JPEG out/a.png out/b.tif out/c.webp -format %m, info:")
	if string(got) != "JPEG,PNG,TIFF,WEBP," {
		t.Errorf("the formats are %s", got)
	}
	expect(t, exitOK, "in/a.JPEG one/ -f same")
	expectSameFiles(t, "one/a.JPEG", "out/a.JPEG")
	if expect(t, exitOK, "in/a.JPEG - -f same").stdout != string(imagetest.ReadFile(t, "out/a.JPEG")) {
		t.Error("a pipe gets other bytes")
	}
	expect(t, exitUsage, "in/a.JPEG b.png -f same", "--format same contradicts")
}

func TestOtherFlagsAreNotFinished(t *testing.T) {
	scratch(t, "in/a.png")
	for _, flags := range []string{
		"", "--source photo", "--edge wrap", "-n fast", "--metadata none", "--fit 30x30",
		"-f jpg", "-f jpg --quality 9", "-f tiff", "-f gif",
	} {
		expect(t, exitOK, "in out "+flags, "1 written")
		expect(t, exitOK, "in out --tile 16 --kernel reference "+flags, "0 written")
	}
}

func TestShardsEqualOneRun(t *testing.T) {
	scratch(t, "in/a.jpg", "in/a.png", "in/sub/c.png")
	expect(t, exitOK, "in whole")
	expect(t, exitOK, "in shared --shard 2/2", "1 written")
	expect(t, exitOK, "in shared --shard 1/2", "2 written")
	expect(t, exitOK, "in shared --shard 9/9", "0 written")
	names := []string{"a.jpg.png", "a.png.png", "sub/c.png"}
	expectFiles(t, "shared", names...)
	for _, name := range names {
		expectSameFiles(t, "whole/"+name, "shared/"+name)
	}
}

func TestFolderThatCannotBeDone(t *testing.T) {
	scratch(t, "in/a.png", "in/b.png")
	imagetest.WriteFile(t, []byte("text"), "notes/a.txt")
	expect(t, exitFailure, "in in/", "the output folder is the input folder")
	expect(t, exitFailure, "in notes/a.txt", "notes/a.txt")
	expect(t, exitFailure, "notes out", "no pictures")
	if got := expect(t, exitFailure, "in out -g 99"); strings.Count(got.stderr, "\n") > 2 {
		t.Errorf("one cause was told for each picture: %s", got.stderr)
	}
	expectFiles(t, ".", "in/a.png", "in/b.png", "notes/a.txt")
}

func TestVideosObeyTheSameRules(t *testing.T) {
	scratch(t, "in/photo.jpg")
	record := func(colour, name string) {
		line := "-v error -y -f lavfi -i color=" + colour + ":32x24:rate=25 -t 1 -g 5 " + name
		imagetest.Run(t, nil, "ffmpeg", strings.Fields(line)...)
	}
	record("red", "in/a.mp4")
	record("blue", "whole.ts")
	imagetest.WriteFile(t, imagetest.ReadFile(t, "whole.ts")[100:], "in/capture.ts") // it starts in mid-packet
	imagetest.WriteFile(t, []byte("export const x = 1"), "in/code.ts")

	expect(t, exitOK, "in out -f same", "3 written, 1 passed over")
	expectFiles(t, "out", "photo.jpg", "a.mp4", "capture.ts")
	expectKept(t, exitFailure, "out in -f same", "in/a.mp4 is kept", "in/capture.ts is kept")
	record("green", "in/a.mp4")
	expect(t, exitOK, "in out -f same", "1 written, 2 already finished")

	imagetest.Run(t, nil, "ffmpeg", strings.Fields("-v error -i out/a.mp4 -c copy -t 0.5 edited.mp4")...)
	expectKept(t, exitFailure, "in/a.mp4 edited.mp4", "edited.mp4 is kept")

	for _, want := range []string{"2 written", "2 already finished"} {
		expect(t, exitOK, "in in/raw -f y4m", want)
	}
	expect(t, exitOK, "in other -f y4m", "2 written", "2 passed over as earlier results")
}
