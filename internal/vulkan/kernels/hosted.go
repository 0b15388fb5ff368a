package kernels

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"twofold/internal/network/exact"
	"twofold/internal/vulkan/vk"
)

// This file serves shaders that another program compiles from source, for a device of which we know nothing.

// The variants for such a shader.
var (
	HostedPlain     = Variant{Name: "hosted", Operands: vk.Int8, floatsOnly: true, paired: true}
	HostedFormat1   = Variant{Name: "hosted-format1", Operands: vk.Float16, floatsOnly: true, staged: true}
	HostedDot       = Variant{Name: "hosted-dot", Operands: vk.Int8, staged: true}
	HostedDotFloats = Variant{Name: "hosted-dot-f32", Operands: vk.Int8, floatsOnly: true, staged: true}
)

// Declarations returns the constants as GLSL with their values, in place of those of InterfaceGLSL.
func (c Constants) Declarations() map[string]string {
	lines := map[string]string{}
	declare := func(name string, value reflect.Value) {
		literal := fmt.Sprint(value)
		if value.CanFloat() {
			literal = FloatLiteral(float32(value.Float()))
		}
		lines[name] = fmt.Sprintf("const %s = %s;", declaration(value.Type(), name), literal)
	}
	declare("FEATURE_MIN_NORMAL", reflect.ValueOf(exact.Format1.MinNormal))
	for _, field := range fieldsOf(c) {
		declare(capitals(field.Name), reflect.ValueOf(c).FieldByIndex(field.Index))
	}
	return lines
}

// FloatLiteral returns GLSL that gives a float exactly, also with a compiler that reads it as a double first.
func FloatLiteral(v float32) string {
	text := strconv.FormatFloat(float64(v), 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
