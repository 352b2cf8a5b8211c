#!/usr/bin/env bash
# The check that action.yml runs. Usage: action.sh PATH_OF_OPCOMPAT
set -eu

opcompat=$1
flags=("--all-earlier=${INPUT_ALL_EARLIER:-false}")
[ -z "${INPUT_POLICY-}" ] || flags+=("--policy=$INPUT_POLICY")
[ -z "${INPUT_BASE-}" ] || flags+=("--base=$INPUT_BASE")
[ -z "${INPUT_NEW_VERSION-}" ] || flags+=("--new-version=$INPUT_NEW_VERSION")
[ -z "${INPUT_OLD-}${INPUT_NEW-}" ] || flags+=(-- "${INPUT_OLD-}" "${INPUT_NEW-}")

# report FORMAT ends the script unless the check reaches a verdict.
report() {
  status=0
  "$opcompat" check --format "$1" "${flags[@]}" || status=$?
  [ "$status" -le 1 ] || exit "$status"
}

report github
report markdown >> "$GITHUB_STEP_SUMMARY"
[ -z "${INPUT_SARIF_FILE-}" ] || report sarif > "$INPUT_SARIF_FILE"
report json | sed -n -e 's/^  "passed": \([a-z]*\),$/passed=\1/p' \
  -e 's/^  "required_bump": "\([a-z]*\)",$/required-bump=\1/p' >> "$GITHUB_OUTPUT"
exit "$status"
