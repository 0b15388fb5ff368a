#!/usr/bin/env bash
# Runs the tests that the installed tools allow (see scripts/setup.sh), and ends by naming the groups that need more.
# With arguments it runs `go test ARGUMENTS` instead, as in: scripts/test.sh -run Tile ./rr
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/env.sh

# Package testenv adds a line to this file for each test that it skips.
TWOFOLD_SKIPPED=$(mktemp)
export TWOFOLD_SKIPPED
trap 'rm -f "$TWOFOLD_SKIPPED"' EXIT

test_everything() {
	local status=0
	go test -vet=off -timeout 30m ./... || status=1
	if [[ ${TWOFOLD_TESTS-} == all ]]; then
		pytest --quiet || status=1
	else
		echo "the trainers" >>"$TWOFOLD_SKIPPED"
	fi
	return $status
}

status=0
if (($# == 0)); then
	test_everything || status=$?
else
	go test "$@" || status=$?
fi

skipped=$(sort --ignore-case --unique "$TWOFOLD_SKIPPED" | paste --serial --delimiters ';')
if [[ -n $skipped ]]; then
	echo "Not run, since they need more (see CONTRIBUTING.md): ${skipped//;/; }."
fi
exit $status
