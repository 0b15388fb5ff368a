#!/usr/bin/env bash
# Installs what the tests need, and runs those of the Go code and of the trainer.
# With arguments it runs `go test ARGUMENTS` instead, as in: scripts/test.sh -run Tile ./rr
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

go build -o /dev/null ./cmd/upscale & # only to fill the build cache while the tools arrive
scripts/setup.sh
wait

(($# == 0)) || exec go test "$@"
status=0
go test -vet=off ./... || status=1
pytest --quiet || status=1
exit $status
