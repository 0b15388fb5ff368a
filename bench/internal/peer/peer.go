// Package peer runs other people's upscalers, given as mpv user shaders, through libplacebo, so that they can be
// timed and scored beside ours. It needs the build tag "placebo"; without it, Open says so.
package peer

import (
	"errors"
	"fmt"
	"image"
	"os"
	"regexp"
	"strings"
	"time"
)

// Shader is one loaded mpv user shader. It is safe for concurrent use.
type Shader interface {
	// Upscale doubles a picture. A shader for luma gets its chroma doubled by Lanczos.
	Upscale(src *image.NRGBA) (*image.NRGBA, error)
	// Repeat doubles the last picture again, and returns the GPU time of the shader's own passes for one frame.
	// Colour conversion, chroma and transfers are left out, which favours the peer.
	Repeat() (time.Duration, error)
	Close()
}

// Open loads the shader in a file on the Vulkan device of the given name, or on the best one if that is empty.
func Open(path, device string) (Shader, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	source, err := asCompute(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	shader, err := open(source, device)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return shader, nil
}

// passName marks the shader's own passes among libplacebo's.
const passName = "peer pass"

// header matches the run of //! lines that starts a pass, a texture or a parameter.
var header = regexp.MustCompile(`(?m)(?:^//!.*\n)+`)

// asCompute names every pass, and turns those written as fragment shaders into compute shaders. libplacebo would
// run them as written, and on data-centre GPUs that is many times slower, which would flatter us.
func asCompute(source string) (string, error) {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	headers, bodies := header.FindAllString(source, -1), header.Split(source, -1)[1:]
	var out strings.Builder
	for i, head := range headers {
		switch {
		case !strings.Contains(head, "//!HOOK"):
			out.WriteString(head + bodies[i])
		case strings.Contains(head, "//!COMPUTE"):
			fmt.Fprintf(&out, "%s//!DESC %s\n%s", head, passName, bodies[i])
		default:
			// The shader's own hook is renamed, and ours stores what it returns.
			fmt.Fprintf(&out, "%s//!DESC %s\n//!COMPUTE 16 16\n", head, passName)
			fmt.Fprintf(&out, "#define hook peer_pixel\n%s\n#undef hook\n%s", bodies[i], storePixel)
		}
	}
	if !strings.Contains(out.String(), passName) {
		return "", errors.New("not an mpv user shader: it has no //!HOOK line")
	}
	return out.String(), nil
}

const storePixel = `void hook() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, imageSize(out_image))))
        imageStore(out_image, at, peer_pixel());
}
`
