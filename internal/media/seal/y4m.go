package seal

import (
	"bytes"
	"encoding/base64"
	"io"
)

// Y4M has no room for a seal: ffmpeg 5.1 reads only 96 bytes of its header. Its mark is a parameter that ends the
// header's line, and which programs that write Y4M anew leave out.
const (
	// Y4MMark says no more than that Twofold wrote the video. A pipe can carry it too.
	Y4MMark = "XTWOFOLD"
	// Y4MBlank leaves room for a short digest of the recipe and the file, which FinishY4M fills in.
	Y4MBlank = Y4MMark + "=00000000"

	y4mDigestLength = len(Y4MBlank) - len(Y4MMark+"=")
	y4mLongestLine  = 256
)

// findY4M returns what follows "XTWOFOLD=" in a header, and the offset of the line's end.
func findY4M(file io.ReaderAt) (digest []byte, end int64, found bool) {
	head := make([]byte, y4mLongestLine)
	n, _ := file.ReadAt(head, 0) // a file that cannot be read has no mark
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	_, rest, found := bytes.Cut(line, []byte(" "+Y4MMark))
	digest = bytes.TrimPrefix(rest, []byte("="))
	isLast := len(rest) == 0 || len(digest) == y4mDigestLength
	return digest, int64(len(line)), found && isLast && bytes.HasPrefix(line, []byte("YUV4MPEG2 "))
}

// IsY4M reports whether a file is a Y4M video that Twofold wrote.
func IsY4M(file io.ReaderAt) bool {
	_, _, found := findY4M(file)
	return found
}

// FinishY4M completes the Y4MBlank in a whole file.
func FinishY4M(file File, size int64, recipe Recipe) error {
	blank, end, found := findY4M(file)
	if !found || len(blank) == 0 {
		return errNoBlank
	}
	digest, err := y4mDigest(file, size, end, recipe)
	if err == nil {
		_, err = file.WriteAt(digest, end-int64(len(digest)))
	}
	return err
}

// FollowsY4M reports whether a file is whole, and was finished with this recipe.
func FollowsY4M(file io.ReaderAt, size int64, recipe Recipe) bool {
	stored, end, found := findY4M(file)
	if !found || len(stored) == 0 {
		return false
	}
	digest, err := y4mDigest(file, size, end, recipe)
	return err == nil && bytes.Equal(digest, stored)
}

func y4mDigest(file io.ReaderAt, size, lineEnd int64, recipe Recipe) ([]byte, error) {
	digest, err := digestOf(
		bytes.NewReader(recipe[:]),
		io.NewSectionReader(file, 0, lineEnd-int64(y4mDigestLength)),
		io.NewSectionReader(file, lineEnd, size-lineEnd),
	)
	return base64.URLEncoding.AppendEncode(nil, digest[:])[:y4mDigestLength], err
}
