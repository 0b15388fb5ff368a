#!/usr/bin/env bash
# Writes rr/shaders/common/interface.glsl, and compiles every variant of package kernels into rr/shaders/spv.
# With --check it changes nothing, and fails if what is committed is not what the sources give.
set -euo pipefail
cd "$(dirname "$0")/.."
go run ./internal/dev/compileshaders "$@" rr/shaders
