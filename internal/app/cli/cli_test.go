package cli

import (
	"bytes"
	"image"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"twofold/internal/media/imagefile/imagetest"
)

func TestWrongUsage(t *testing.T) {
	scratch(t, "a.png", "in/a.png")
	for line, message := range map[string]string{
		"":                            "name an input",
		"a.png b.png c.png":           "c.png is a name too many",
		"a.png b.png --sharpen":       "unknown flag",
		"a.png -output b.png":         "two dashes",
		"a.png b.png -s 9":            "from 1 to 8",
		"a.png b.png -s 0.5":          "from 1 to 8",
		"a.png b.png -s 1,5":          "such as",
		"a.png b.png -s 1/0":          "such as",
		"a.png b.png --size x":        "1920x1080",
		"a.png b.png --size 0x5":      "1920x1080",
		"a.png b.png -s 2 --size 9x":  "not both",
		"a.png b.png --source film":   "photo",
		"a.png b.png --edge clamp":    "wrap",
		"a.png b.png --kernel magic":  "magic",
		"a.png b.jpg --quality 0":     "1 to 100",
		"a.png b.png --strength 101":  "0 to 100",
		"a.png b.png --fit 9x":        "a width and a height",
		"a.png b.png --fit 9x9 -s 2":  "without --scale",
		"a.png b.png --metadata some": "safe, all or none",
		"a.png b.png -t -4":           "0 or more",
		"a.png b.png --max-pixels 0":  "1 or more",
		"a.png b.bmp":                 "end the name in",
		"a.png b":                     "end the name in",
		"a.png b.png -f jpg":          "contradicts",
		"a.png - -f y4m":              "pictures are written as",
		"a.png b.png --encode x":      "for video",
		"a.png b.png --shard 1/2":     "divides a folder",
		"in out --shard 0/2":          "from 1 to N",
		"in b.png":                    "is a folder",
		"in out --encode x":           "for video",
		"in -":                        "is a folder",
		"a.png b.png --record a.png":  "of its own",
		"a.png b.png --record b.png":  "of its own",
		"a.png b.png --self-check":    "no input",
	} {
		t.Run(line, func(t *testing.T) { expect(t, exitUsage, line, message, Synopsis) })
	}
	expectFiles(t, ".", "a.png", "in/a.png")
}

func TestFailuresNameTheFileAndKeepTheOldOutput(t *testing.T) {
	scratch(t, "a.png")
	whole := imagetest.ReadFile(t, "a.png")
	expect(t, exitOK, "a.png old.png")
	expect(t, exitOK, "a.png want.png")
	imagetest.WriteFile(t, whole[:len(whole)/2], "cut.png")
	imagetest.WriteFile(t, []byte("<html>Not found</html>"), "text.png")
	imagetest.WriteFile(t, nil, "empty.png")
	if err := os.Symlink("a.png", "link.png"); err != nil {
		t.Fatal(err)
	}
	for line, message := range map[string]string{
		"missing.png old.png":              "missing.png: no such file",
		"cut.png old.png":                  "cut.png: damaged PNG: the file is cut off",
		"text.png old.png":                 "text.png: not a PNG",
		"empty.png old.png":                "empty.png: the input is empty",
		"- old.png":                        "standard input: the input is empty",
		"a.png nowhere/b.png":              "nowhere/b.png: no such file",
		"a.png ./a.png":                    "would replace the input",
		"a.png link.png":                   "would replace the input",
		"a.png .":                          "would replace the input",
		"a.png old.png --max-pixels 959":   "a.png: too large: 20x12; --max-pixels",
		"a.png old.png --size 99999x99999": "too large: 20x12 to 99999x99999",
		"a.png b.webp --size 20000x1":      "at most 16383",
		"a.png old.png -n text.png":        "text.png",
		"a.png old.png -g 99":              "99",
		"a.png /dev/full -f png":           "no space left",
		"--replay a.png":                   "a.png: ",
	} {
		t.Run(line, func(t *testing.T) { expect(t, exitFailure, line, message) })
	}
	expectSameFiles(t, "want.png", "old.png")
	expectFiles(t, ".", "a.png", "old.png", "want.png", "cut.png", "text.png", "empty.png", "link.png")
}

func TestHugeClaimsAreRefusedFromTheHeader(t *testing.T) {
	scratch(t)
	for name, file := range map[string]string{
		"a.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR" +
			"\x00\x01\x86\xa0\x00\x01\x86\xa0\x08\x02\x00\x00\x00\x27\x30\x9c\x9f",
		"a.jpg":  "\xff\xd8\xff\xc2\x00\x0b\x08\xff\xff\xff\xff\x01\x01\x11\x00\xff\xda\x00\x08",
		"a.gif":  "GIF89a\xff\xff\xff\xff\x00\x00\x00",
		"a.webp": "RIFF\x5c\x00\x00\x00WEBPVP8L\x50\x00\x00\x00\x2f\xff\xff\xff\x0f",
		"a.bmp": "BM\x00\x00\x00\x00\x00\x00\x00\x00\x36\x00\x00\x00" +
			"\x28\x00\x00\x00\xa0\x86\x01\x00\xa0\x86\x01\x00\x01\x00\x18",
		"a.tiff": "II*\x00\x08\x00\x00\x00\x02\x00" +
			"\x00\x01\x04\x00\x01\x00\x00\x00\xa0\x86\x01\x00\x01\x01\x04\x00\x01\x00\x00\x00\xa0\x86\x01",
	} {
		imagetest.WriteFile(t, append([]byte(file), make([]byte, 100-len(file))...), name)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expect(t, exitFailure, name+" out.png", name+": too large", "--max-pixels")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 10<<20 {
			t.Errorf("%s cost %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestEveryWayToAskGivesTheSameFile(t *testing.T) {
	scratch(t, "a.png", "into/other.png")
	if got := expect(t, exitOK, "a.png want.png"); got.stdout+got.stderr != "" {
		t.Errorf("a plain run said %+v", got)
	}
	imagetest.WriteFile(t, imagetest.ReadFile(t, "a.png"), "misnamed.jpg")
	for out, line := range map[string]string{
		"ncnn.png":     "-i a.png -o ncnn.png -s 2 -t 0,32 -g -1 -f png",
		"mixed.png":    "mixed.png -i a.png --max-pixels 960",
		"UPPER.PNG":    "misnamed.jpg UPPER.PNG --size 40x",
		"bare":         "a.png bare --format PNG --size x24",
		"into/a.png":   "a.png into",
		"new/er/a.png": "a.png new/er/",
	} {
		expect(t, exitOK, line)
		expectSameFiles(t, out, "want.png")
	}
	got := piped(t, imagetest.ReadFile(t, "a.png"), "-", "-", "--json")
	if got.check(t, exitOK, `"output_width": 40`); got.stdout != string(imagetest.ReadFile(t, "want.png")) {
		t.Error("a pipe gives other bytes")
	}
}

func TestAwkwardNames(t *testing.T) {
	names := []string{"写真 №1.png", "é #2 100%d.png", "-s.png", "$(x) `y` 'z'.png", strings.Repeat("n", 251) + ".png"}
	scratch(t, names...)
	for _, name := range names {
		piped(t, nil, "--", name, "-result.png").check(t, exitOK)
	}
	if err := os.Remove("-result.png"); err != nil {
		t.Fatal(err)
	}
	piped(t, nil, "--", ".", "-出力 %s").check(t, exitOK)
	expectFiles(t, "-出力 %s", names...)
	piped(t, nil, "\x1b[2J%s.png", "b.png").check(t, exitFailure, `upscale: \x1b[2J%s.png: no such file`)
}

func TestSizes(t *testing.T) {
	scratch(t)
	save(t, "a.png", imagetest.Gradient(5, 3, 9))
	for flags, want := range map[string]image.Point{
		"-s 1": {5, 3}, "-s 1.1": {6, 3}, "-s 1.5": {8, 5}, "-s 4/3": {7, 4}, "-s 8": {40, 24},
		"--size 11x4": {11, 4}, "--size 11x": {11, 7}, "--size X9": {15, 9}, "--size 1x": {1, 1},
		"--fit 20x20": {20, 12}, "--fit 99x6": {10, 6}, "--fit 2x2": {2, 1},
	} {
		expect(t, exitOK, "a.png b.png "+flags)
		if got := load(t, "b.png").Bounds().Size(); got != want {
			t.Errorf("%s: %v, want %v", flags, got, want)
		}
	}
}

func TestFitGivesSquarePixels(t *testing.T) {
	fit := sizing{box: image.Pt(1920, 1080)}
	for shape, want := range map[image.Point]image.Point{{32, 27}: {1920, 1080}, {8, 9}: {1440, 1080}} {
		if got := fit.apply(image.Pt(720, 480), shape); got != want {
			t.Errorf("pixels of shape %v: got %v, want %v", shape, got, want)
		}
	}
}

func TestHintsNeverUndoAKnownCompression(t *testing.T) {
	scratch(t)
	save(t, "a.png", imagetest.Gradient(64, 48, 4))
	// For each kind of file, the hint that is used with none, with photo and with compressed.
	for kind, want := range map[string]string{
		"-quality 50 jpg":                 "compressed compressed compressed",
		"-quality 50 webp":                "compressed compressed compressed",
		"-quality 20 heic":                "compressed compressed compressed",
		"-quality 92 jpg":                 "auto auto compressed",
		"-quality 100 jpg":                "auto photo compressed",
		"-define webp:lossless=true webp": "auto photo compressed",
	} {
		imagetest.Convert(t, nil, "a.png "+kind+":in")
		save(t, "decoded.png", load(t, "in"))
		for i, hint := range []string{"auto", "photo", "compressed"} {
			used := strings.Fields(want)[i]
			got := expect(t, exitOK, "in got.png --source "+hint)
			expect(t, exitOK, "decoded.png want.png --source "+used)
			saysSo := strings.Contains(got.stderr, "--source has no effect")
			same := reflect.DeepEqual(load(t, "got.png"), load(t, "want.png"))
			if !same || saysSo != (hint == "photo" && used != hint) {
				t.Errorf("%s with --source %s was not taken as %s; it said %q", kind, hint, used, got.stderr)
			}
		}
	}
}

func TestJPEGOutput(t *testing.T) {
	scratch(t)
	save(t, "clear.png", image.NewNRGBA(image.Rect(0, 0, 4, 4)))
	expect(t, exitOK, "clear.png b.JPEG --quality 60", "clear.png: JPEG has no transparency")
	if got := string(imagetest.Convert(t, nil, "b.JPEG -format %m_%Q_%[fx:minima] info:")); got != "JPEG_60_1" {
		t.Errorf("format, quality and darkest value: %s", got)
	}
	if got := expect(t, exitOK, "clear.png b.jpg --quiet"); got.stderr != "" {
		t.Errorf("--quiet said %q", got.stderr)
	}
}

func TestIdleFlagsSaySo(t *testing.T) {
	scratch(t, "a.png", "in/a.png", "in/b.jpg")
	for line, flag := range map[string]string{
		"a.png b.png --quality 95":     "--quality",
		"in out --quality 50":          "--quality",
		"a.png - --force":              "--force",
		"a.png b.png --shard 1/1":      "--shard",
		"a.png b.png --alpha separate": "--alpha",
		"a.png b.png --strength 5":     "--strength",
		"a.png b.png --scale 1":        "--model",
		"a.png b.png --size 21x1":      "",
		"--self-check --scale 3":       "--scale",
		"in out -f same --quality 50":  "",
		"in out --shard 1/1 --force":   "",
	} {
		said := expect(t, exitOK, line).stderr
		if strings.Contains(said, flag+" has no effect") != (flag != "") {
			t.Errorf("%s: it said %q", line, said)
		}
	}
}

func TestReports(t *testing.T) {
	scratch(t, "a.png")
	s := decodeJSON[summary](t, expect(t, exitOK, "a.png b.png --json").stdout)
	if s.result != (result{20, 12, 40, 24, 1}) || s.Written != 1 || s.Kernel == "" || s.Timings == nil {
		t.Fatalf("got %+v", s)
	}
	expect(t, exitOK, "a.png b.png --timings", s.Device, s.Kernel, s.Timings.Stages[0].Name, "whole run")
	failed := decodeJSON[summary](t, expect(t, exitFailure, "c.png b.png --json").stdout)
	if failed.Written != 0 || !strings.Contains(failed.Error, "c.png") {
		t.Errorf("got %+v", failed)
	}
	devices := decodeJSON[[]device](t, expect(t, exitOK, "--list-devices --json").stdout)
	if last := devices[len(devices)-1]; last.ID != "cpu" || !slices.Contains(last.Kernels, s.Kernel) {
		t.Errorf("got %+v", devices)
	}
	verdicts := decodeJSON[[]verdict](t, expect(t, exitOK, "--self-check --json").stdout)
	if len(verdicts) == 0 || !verdicts[0].Passed {
		t.Errorf("got %+v", verdicts)
	}
	for line, want := range map[string]string{
		"--list-devices": s.Kernel, "--self-check": "passed", "--version": "upscale ", "-h": "--shard K/N",
	} {
		if got := expect(t, exitOK, line).stdout; !strings.Contains(got, want) {
			t.Errorf("%s printed %q", line, got)
		}
	}
}

func TestRecordAndReplay(t *testing.T) {
	scratch(t, "in/a.png", "in/b.png")
	expect(t, exitOK, "in out")
	expect(t, exitOK, "in out --record run.rec")
	got := expect(t, exitOK, "--replay run.rec --kernel reference").stdout
	if !strings.Contains(got, "reference (frames: 2)") {
		t.Errorf("got %q", got)
	}
	recording := imagetest.ReadFile(t, "run.rec")
	piped(t, recording, "--replay", "-").check(t, exitOK)
	piped(t, recording[:len(recording)-20], "--replay", "-").check(t, exitFailure, "standard input")
	expect(t, exitFailure, "missing.png b.png --record run.rec")
	if !bytes.Equal(imagetest.ReadFile(t, "run.rec"), recording) {
		t.Error("a failed run replaced the recording")
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	manual := string(imagetest.ReadFile(t, "../../../docs/command-line.md"))
	manual += string(imagetest.ReadFile(t, "../../../docs/video.md"))
	Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(manual, "`--"+flag.Name) {
			t.Errorf("--%s is not in the manual", flag.Name)
		}
	})
}

func TestProgressLine(t *testing.T) {
	for want, p := range map[string]*progress{
		"[#####               ] 30/120 files, 2.5 a second, 36s left": {count: 30, total: 120, unit: "files"},
		"[####################] 30/29 frames, 2.5 a second, 0s left":  {count: 30, total: 29, unit: "frames"},
		"30 frames, 2.5 a second":                                     {count: 30, total: -1, unit: "frames"},
	} {
		if got := p.text(12 * time.Second); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
