package cli

import (
	"os"
	"strings"
	"testing"
	"time"

	"twofold/internal/media/imagefile/imagetest"
)

func TestFolderIsMirrored(t *testing.T) {
	scratch(t, "in/a.png", "in/a.jpg", "in/deep/er/b.tiff", "in/z.png")
	imagetest.WriteFile(t, []byte("\xd0\xcf\x11\xe0"), "in/Thumbs.db")
	imagetest.WriteFile(t, imagetest.ReadFile(t, "in/z.png")[:100], "in/deep/cut.png")
	for _, first := range []string{"4 written", "0 written, 4 already finished"} {
		got := expect(t, exitFailure, "in in/out --json", first, "1 passed over", "in/deep/cut.png: damaged PNG", "1 of 5 pictures failed")
		if s := decodeJSON[summary](t, got.stdout); len(s.Failures) != 1 || s.Failures[0].Input != "in/deep/cut.png" || strings.Contains(got.stderr, "\r") {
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
	scratch(t, "in/a.png", "in/b.png", "in/c.png")
	expect(t, exitOK, "in out", "3 written")
	expect(t, exitOK, "in out --force", "3 written")
	expect(t, exitOK, "in out -s 3", "3 written")
	expect(t, exitOK, "in out -s 3", "0 written")
	whole := imagetest.ReadFile(t, "out/a.png")
	imagetest.WriteFile(t, whole[:len(whole)-30], "out/a.png")
	if err := os.Chtimes("out/b.png", time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	expect(t, exitOK, "in out -s 3", "2 written, 1 already finished")
}

func TestOtherFlagsAreNotFinished(t *testing.T) {
	scratch(t, "in/a.png")
	for _, flags := range []string{"", "--source photo", "--edge wrap", "-n fast", "-f jpg", "-f jpg --quality 9", "-f tiff", "-f gif"} {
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
