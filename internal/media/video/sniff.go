package video

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"twofold/internal/media/video/ffmpeg"
	"twofold/internal/media/video/y4m"
)

// signatures holds bytes that containers have at fixed offsets. Playlists, which would make ffmpeg open other files,
// are left out on purpose.
var signatures = []map[int]string{
	{0: y4m.Magic},
	{4: "ftyp"}, {4: "styp"}, // MP4
	{4: "moov"}, {4: "mdat"}, {4: "wide"}, {4: "free"}, {4: "skip"}, {4: "pnot"}, // QuickTime
	{0: "\x1a\x45\xdf\xa3"}, // Matroska and WebM
	{0: "RIFF", 8: "AVI "},
	{0: "OggS"}, {0: "FLV\x01"}, {0: "DKIF"}, {0: ".RMF"}, {0: "nut/multimedia"},
	{0: "\x30\x26\xb2\x75\x8e\x66\xcf\x11"},      // ASF
	{0: "\xb7\xd8\x00\x20\x37\x49\xda\x11"},      // WTV
	{0: "\x06\x0e\x2b\x34"},                      // MXF
	{0: "\x1f\x07\x00"},                          // DV
	{0: "\x00\x00\x01"}, {0: "\x00\x00\x00\x01"}, // MPEG program streams and bare H.26x
	{0: "G", 188: "G", 376: "G"}, // MPEG transport streams
	{4: "G", 196: "G", 388: "G"}, // the same with time codes
}

// stillBrands mark AVIF and HEIF pictures, which start as MP4 does.
var stillBrands = []string{"ftypavif", "ftypheic", "ftypheix", "ftypmif1"}

// IsVideo reports whether a file that starts with head, its first 512 bytes, is a video.
func IsVideo(head []byte) bool {
	has := func(offset int, text string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(text))
	}
	if slices.ContainsFunc(stillBrands, func(brand string) bool { return has(4, brand) }) {
		return false
	}
	return slices.ContainsFunc(signatures, func(signature map[int]string) bool {
		for offset, text := range signature {
			if !has(offset, text) {
				return false
			}
		}
		return true
	})
}

// extensions are those of videos that may have no signature, as when a recording was split at any byte.
var extensions = strings.Fields(".ts .m2ts .mts .m2t .tp .trp .vob .vro .mpg .mpeg .mod .tod .m2v " +
	".h264 .264 .h265 .265 .hevc .dv .3gp .mjpeg .mjpg .swf .bik .smk .nsv .dav .obu")

// HasVideoExtension reports whether a name makes it worth calling Recognise for each file of a folder.
func HasVideoExtension(name string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// notVideo matches ffmpeg's demuxers of single pictures, of text as art, and of lists of other files.
var notVideo = regexp.MustCompile(`_pipe$|^(image2|gif|apng|ico|mov,.*|tty|bin|xbin|adf|idf|concat|hls|dash|imf|sdp)$`)

// Recognise asks ffprobe whether a file without a known signature is a video. The file is its standard input, and it
// may open nothing else.
func Recognise(ctx context.Context, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	session := ffmpeg.NewSession(ctx)
	defer session.Close()
	found, err := session.ProbeStream(file)
	if err != nil || notVideo.MatchString(found.Format.Name) {
		return false
	}
	video := found.MainVideo()
	return video != nil && video.Width > 0
}
