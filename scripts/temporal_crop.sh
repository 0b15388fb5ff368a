#!/usr/bin/env bash
# Redraws the README's crop of the example engine's 40th frame: bilinear, single-frame and temporal.
set -euo pipefail
cd "$(dirname "$0")/.."
picture=$PWD/docs/images/temporal.png
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
integrations/c/engine/export.sh "$work/engine"
cd "$work/engine"
cc -O2 -I. src/*.c example/*.c -o engine -lglfw -lvulkan
for mode in bilinear single temporal; do
	xvfb-run --auto-servernum ./engine --mode $mode --size 480x270 --frames 40 --save $mode
done
convert {bilinear,single,temporal}-large.ppm -crop 150x100+140+90 +repage -scale 300% \
	-bordercolor '#1c1c1c' -border 3 +append -depth 8 -strip "$picture"
