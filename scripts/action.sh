#!/usr/bin/env bash
# The check that action.yml runs. Usage: action.sh PATH_OF_OPCOMPAT
set -eu

# Exit code 1 says that the ops broke, so no fault of this script may end in it.
trap 'exit 2' EXIT

opcompat=$1
flags=("--all-earlier=${INPUT_ALL_EARLIER:-false}")
[ -z "${INPUT_POLICY-}" ] || flags+=("--policy=$INPUT_POLICY")
[ -z "${INPUT_BASE-}" ] || flags+=("--base=$INPUT_BASE")
[ -z "${INPUT_NEW_VERSION-}" ] || flags+=("--new-version=$INPUT_NEW_VERSION")
[ -z "${INPUT_OLD-}${INPUT_NEW-}" ] || flags+=(-- "${INPUT_OLD-}" "${INPUT_NEW-}")

# report FORMAT sets text and status, and ends the script unless the check reaches a verdict.
report() {
  status=0
  text=$("$opcompat" check --format "$1" "${flags[@]}") || status=$?
  [ "$status" -le 1 ]
}

report github
printf '%s\n' "$text"
report markdown
printf '%s\n' "$text" >> "$GITHUB_STEP_SUMMARY"
if [ -n "${INPUT_SARIF_FILE-}" ]; then
  report sarif
  mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
  printf '%s\n' "$text" > "$INPUT_SARIF_FILE"
fi
report json
sed -n -e 's/^  "passed": \([a-z]*\),$/passed=\1/p' \
  -e 's/^  "required_bump": "\([a-z]*\)",$/required-bump=\1/p' <<< "$text" >> "$GITHUB_OUTPUT"

trap - EXIT
exit "$status"
