// Package shaders embeds Twofold's compiled SPIR-V. It serves package rr and the viewer: which files there are, and
// what they hold, may change in any release.
package shaders

import "embed"

// Files holds the folder spv, which scripts/compile_shaders.sh writes.
//
//go:embed spv
var Files embed.FS
