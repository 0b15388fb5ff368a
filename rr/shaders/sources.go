package shaders

import "embed"

// Sources holds the GLSL that a user shader for mpv is made from.
//
//go:embed block/*.glsl block/*.comp common mpv product stages
var Sources embed.FS
