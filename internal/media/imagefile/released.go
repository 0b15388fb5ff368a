package imagefile

import (
	"bytes"
	"context"
	"regexp"
	"strconv"

	"twofold/internal/media/metadata"
)

// CommentStart opens the comment that names the model in every picture that upscale writes.
const CommentStart = "Twofold (model "

var releasedComment = regexp.MustCompile(`^Twofold \(model [0-9a-f]{8}, source \w+, edge \w+(?:, quality (\d+))?\)`)

// IsUnsealedResult reports whether a file is a picture as the first release wrote it, with a comment but no seal.
// Editors keep that comment, so the file must also be laid out exactly as our encoders do it.
func IsUnsealedResult(file []byte, maxPixels int64) bool {
	at := bytes.Index(file, []byte(CommentStart))
	if at < 0 {
		return false
	}
	match := releasedComment.FindSubmatch(file[at:])
	picture, err := Read(bytes.NewReader(file), maxPixels)
	if match == nil || err != nil {
		return false
	}
	options := Options{Format: picture.Format, Metadata: metadata.KeepNone, Comment: string(match[0])}
	options.Quality, _ = strconv.Atoi(string(match[1]))
	var encoded bytes.Buffer
	if picture.Write(context.Background(), &encoded, options) != nil {
		return false
	}
	again := encoded.Bytes()
	switch picture.Format {
	case JPEG: // it is lossy, so only what lies around the pixels comes out the same
		start := again[:bytes.LastIndex(again, []byte{0xff, markerScan})]
		return bytes.HasPrefix(file, start) && bytes.HasSuffix(file, []byte("\xff\xd9"))
	case GIF: // the same, since its palettes are ordered anew
		start := again[:bytes.Index(again, []byte{0, gifImage})+2]
		end := append(gifTextBlock(gifComment, options.Comment), gifTrailer)
		return bytes.HasPrefix(file, start) && bytes.HasSuffix(file, end)
	}
	return bytes.Equal(file, again)
}
