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

// Hosted returns the variant for such a shader, which multiplies in vk.Float16 or vk.Int8. It rounds in floats, since
// nothing says how the device would round halves.
func Hosted(operands vk.Element) Variant {
	return Variant{Name: "hosted", Operands: operands, floatsOnly: true, staged: true, tiled: operands == vk.Float16}
}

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
