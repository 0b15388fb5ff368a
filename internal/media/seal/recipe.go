package seal

import (
	"crypto/sha256"
	"hash"
	"io"
)

// Input digests the content of an input, which is written to it.
type Input struct {
	hash hash.Hash
	size int64
}

// NewInput returns an Input that has seen nothing yet.
func NewInput() *Input { return &Input{hash: sha256.New()} }

// ReadInput digests all that r gives.
func ReadInput(r io.Reader) (*Input, error) {
	input := NewInput()
	_, err := io.Copy(input, r)
	return input, err
}

// Write implements io.Writer.
func (i *Input) Write(data []byte) (int, error) {
	i.size += int64(len(data))
	return i.hash.Write(data)
}

// Origin identifies what has been written.
func (i *Input) Origin() Origin { return Origin{Size: i.size, Digest: [8]byte(i.hash.Sum(nil))} }

// Claim describes an output that is made from this input. settings must name all else that decides its bytes.
func (i *Input) Claim(settings string) Claim {
	recipe := sha256.Sum256(append(i.hash.Sum(nil), settings...))
	return Claim{Origin: i.Origin(), Recipe: Recipe(recipe[:])}
}
