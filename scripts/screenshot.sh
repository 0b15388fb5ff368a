#!/usr/bin/env bash
# Redraws docs/images/viewer.png from the real viewer, on an X server of its own. Arguments go to the viewer.
# It needs the tools of scripts/setup.sh. The overlay shows this machine's device and times, so run it when idle.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT

go build -o "$work" ./cmd/viewer ./cmd/upscale
"$work/upscale" -q -g cpu -n fast --size 640x360 samples/scene.png "$work/street.png"
mkfifo "$work/display"
Xvfb -displayfd 3 -nolisten tcp -noreset -dpi 96 -screen 0 1280x720x24 3>"$work/display" &
DISPLAY=:$(head -n 1 "$work/display")
export DISPLAY

"$work/viewer" --window 1280x720 --source photo "$@" "$work/street.png" &
timeout 120 xdotool search --sync --name street.png >/dev/null # the title changes with the first picture
xdotool mousemove 630 400
sleep 2
import -silent -window root -strip "PNG24:$work/viewer.png"
kill $!
wait $!
mv "$work/viewer.png" docs/images/viewer.png
