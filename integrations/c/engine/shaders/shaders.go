// Package shaders holds the stages that read and write an engine's images. compile.sh compiles them.
package shaders

import "embed"

// Files has the SPIR-V, in the folder spv.
//
//go:embed spv
var Files embed.FS
