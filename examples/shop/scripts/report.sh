#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."

failed=$(gh api "repos/acme/shop/actions/runs?status=failure" --jq '.workflow_runs | length')
tests=$(grep -r '^ *def test_' --include='*.py' tests | wc -l)
echo "$tests tests, $failed failed runs"
