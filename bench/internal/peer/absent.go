//go:build !placebo

package peer

import "errors"

func open(string, string) (Shader, error) {
	return nil, errors.New("mpv shaders need a build with -tags placebo: see docs/benchmarks.md")
}
