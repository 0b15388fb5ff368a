package mpv

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	weightsWidth = 1024 // texels
	texelBytes   = 16
)

// weightsTexture holds a model's weights as the kernel lays them out, a quad to a texel.
//
// The only format of 32-bit words that every player knows is rgba32f, and a GPU may change a float that is subnormal
// or not a number as it loads it. So each word has the same number added, which moves two exponents that no word has
// onto those of such floats, 255 and 0:
//
//	word     s e e e e e e e e f f f f f f f f f f f f f f f f f f f f f f f
//	addend   0 a a a a a a a a 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
type weightsTexture struct {
	name   string // differs between models, since mpv's older renderer keeps the textures of all shaders in one list
	addend uint32
	texels []byte
}

const exponentShift = 23

func newWeightsTexture(weights []byte) (weightsTexture, error) {
	const rowBytes = weightsWidth * texelBytes
	texels := make([]byte, (len(weights)+rowBytes-1)/rowBytes*rowBytes)
	copy(texels, weights)

	addend, err := findAddend(texels)
	if err != nil {
		return weightsTexture{}, err
	}
	for word := range slices.Chunk(texels, 4) {
		binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)+addend)
	}
	digest := sha256.Sum256(weights)
	return weightsTexture{name: fmt.Sprintf("TWOFOLD_WEIGHTS_%X", digest[:4]), addend: addend, texels: texels}, nil
}

// findAddend looks for two unused exponents in a row. A model has such a gap: its bytes keep to four significant bits,
// and its halves and floats are small.
func findAddend(texels []byte) (uint32, error) {
	var used [256]bool
	for word := range slices.Chunk(texels, 4) {
		used[uint8(binary.LittleEndian.Uint32(word)>>exponentShift)] = true
	}
	for exponent := range uint32(255) {
		if !used[exponent] && !used[exponent+1] {
			return (255 - exponent) << exponentShift, nil
		}
	}
	return 0, errors.New("the weights cannot be stored in a texture of floats")
}

// section returns the texture as a part of a user shader.
func (t weightsTexture) section() string {
	const layout = "//!TEXTURE %s\n//!SIZE %d %d\n//!FORMAT rgba32f\n//!FILTER NEAREST\n%x\n"
	return fmt.Sprintf(layout, t.name, weightsWidth, len(t.texels)/texelBytes/weightsWidth, t.texels)
}
