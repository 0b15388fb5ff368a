#!/usr/bin/env bash
# Writes the ready-made mpv shaders of a release into a folder: twofold-MODEL.glsl and twofold-MODEL-FORM.glsl.
#   integrations/mpv/export.sh FOLDER
set -euo pipefail
mkdir -p "${1:?usage: integrations/mpv/export.sh FOLDER}"
folder=$(realpath "$1")
cd "$(dirname "$0")/../.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
env -u GOOS -u GOARCH -u CC go build -o "$work/upscale" ./cmd/upscale

# Nearly all that a player shows has been compressed.
for model in fast default restore-fast; do
	write=("$work/upscale" --model "$model" --source compressed --export-shader)
	"${write[@]}" "$folder/twofold-$model.glsl"
	for form in dot dot-f32; do
		"${write[@]}" "$folder/twofold-$model-$form.glsl" --shader-form $form
	done
done
