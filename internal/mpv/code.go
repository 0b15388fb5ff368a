package mpv

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"twofold/internal/network/model"
	"twofold/internal/vulkan/kernels"
	"twofold/rr/shaders"
)

// code returns the GLSL of a pass: what the compiler's flags and the pipeline's constants would say, the stage's own
// source, and the function that the player calls.
func (p pass) code(all []pass, gatherBias [model.Channels]float32, weights weightsTexture) (string, error) {
	source, err := flatten(p.dispatch.Shader.Module.Source)
	if err != nil {
		return "", err
	}
	hook, err := flatten("mpv/hook.glsl")
	if err != nil {
		return "", err
	}

	var text strings.Builder
	line := func(format string, arguments ...any) { fmt.Fprintf(&text, format+"\n", arguments...) }
	for _, define := range p.dispatch.Shader.Module.Defines {
		line("#define %s", strings.Replace(define, "=", " ", 1))
	}
	// Code that the pass never runs still has to name some texture.
	line("#define TOKENS %s_raw", cmp.Or(p.input, "HOOKED"))
	line("#define SKIPPED %s_raw", cmp.Or(p.skipped, "HOOKED"))
	line("#define WEIGHTS %s", weights.name)
	line("const int WEIGHTS_WIDTH = %d;", weightsWidth)
	line("const uint WEIGHTS_ADDEND = %#xu;", weights.addend)
	for _, declaration := range p.constants(source) {
		line("%s", declaration)
	}

	switch p.Kind {
	case model.Block:
		var layers []string
		for _, other := range all {
			layers = append(layers, other.layer())
		}
		line("const ivec4 LAYERS[] = ivec4[](\n    %s);", strings.Join(layers, ",\n    "))
		line("#define LAYER LAYERS[textureSize(%s_raw, 0).x]", cueTexture)
	case model.Gather:
		line("struct Parameters { vec4 gatherBias[%d]; };", model.Channels/4)
		biases := strings.Join(vectors(gatherBias[:]), ",\n    ")
		line("const Parameters parameters = Parameters(vec4[](\n    %s));", biases)
		fallthrough
	default:
		line("#define LAYER %s", p.layer())
	}
	text.WriteString(strings.Replace(source, "void main()", "void runStage()", 1))
	text.WriteString(hook)
	return text.String(), nil
}

// layer returns what rr/shaders/mpv/hook.glsl needs to know of the pass.
func (p pass) layer() string {
	return fmt.Sprintf("ivec4(%d, %d, %d, %d)", p.dispatch.Stage.Weights, p.Layer.Shift, p.inputScale, p.resultScale)
}

// constants declares those of the pipeline's constants that a source names.
func (p pass) constants(source string) (declarations []string) {
	constants := p.dispatch.Shader.Constants
	constants.Depth = 8 // a block has none, but its source holds the head too
	byName := constants.Declarations()
	named := capitalWord.FindAllString(source, -1)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if slices.Contains(named, name) {
			declarations = append(declarations, byName[name])
		}
	}
	return declarations
}

func vectors(values []float32) (texts []string) {
	for four := range slices.Chunk(values, 4) {
		var literals []string
		for _, value := range four {
			literals = append(literals, kernels.FloatLiteral(value))
		}
		texts = append(texts, "vec4("+strings.Join(literals, ", ")+")")
	}
	return texts
}

// substitutes gives the file that a user shader includes in place of another, or "" for none.
var substitutes = map[string]string{
	"common/stage.glsl":     "mpv/stage.glsl",
	"common/pixels.glsl":    "mpv/pixels.glsl",
	"product/matrices.glsl": "", // no player enables matrix units
}

var (
	capitalWord = regexp.MustCompile(`\b[A-Z_]+\b`)
	include     = regexp.MustCompile(`^#include "(.+)"$`)
	// The player writes the version and the workgroup's size itself.
	playersLine = regexp.MustCompile(`^(#version|#extension GL_GOOGLE_include_directive|layout\(local_size)`)
	hint        = regexp.MustCompile(`\[\[\w+\]\] `)
)

// withoutHints returns code without its hints about loops and branches, which need an extension.
func withoutHints(code string) string { return hint.ReplaceAllString(code, "") }

// flatten returns a file of rr/shaders with all that it includes. It leaves out the comments, of which some drivers
// take only ASCII.
func flatten(name string) (string, error) {
	if substitute, found := substitutes[name]; found {
		name = substitute
	}
	if name == "" {
		return "", nil
	}
	source, err := fs.ReadFile(shaders.Sources, name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for line := range strings.Lines(string(source)) {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimRight(line, " \r\n")
		if match := include.FindStringSubmatch(line); match != nil {
			included, err := flatten(path.Join(path.Dir(name), match[1]))
			if err != nil {
				return "", err
			}
			text.WriteString(included)
		} else if line != "" && !playersLine.MatchString(line) {
			text.WriteString(line + "\n")
		}
	}
	return text.String(), nil
}
