#!/usr/bin/env bash
# Installs a commit as users would, each time from an empty module cache: from
# git, and from a module zip in a proxy. Then builds a module that imports it.
# Then installs it with pip, from a wheel and from a git URL.
# Usage: scripts/try_install.sh [REV]    REV is HEAD if not given.
# Only the dependencies come from the network, from the first proxy in your GOPROXY.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
module=github.com/opcompat/opcompat
commit=$(git -C "$root" rev-parse --verify --end-of-options "${1:-HEAD}^{commit}")
proxy=$(go env GOPROXY)
proxy=${proxy%%[,|]*}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The commit is unpublished, so no checksum database has it.
export GOSUMDB=off GOWORK=off GOFLAGS='-modcacherw -trimpath' GIT_ALLOW_PROTOCOL=file

fail() {
  echo "failed: $*" >&2
  exit 1
}

exits() {
  local want=$1 got=0
  shift
  "$@" >/dev/null || got=$?
  [ "$got" = "$want" ] || fail "$* exits $got, not $want"
}

try_program() {
  local program=$work/$1/bin/opcompat
  cp -R "$root/scripts/testdata/outside" "$1/run"
  cd "$1/run"
  [[ $("$program" --version) == *" $version "* ]] || fail "--version does not report $version"
  exits 1 "$program" check tf@1.14 tf@2.19
  exits 1 "$program" validate model.pbtxt --against tf@1.10
  exits 0 "$program" migrate model.pbtxt --to tf@1.10 -o out.pb
  exits 0 "$program" validate out.pb --against tf@1.10
  cd "$work"
  echo "ok: the install from $1 gives $version"
}

git init -q --bare origin.git
git -C origin.git config receive.shallowUpdate true
git -C "$root" push -q "$work/origin.git" "$commit:refs/heads/main"
git -C origin.git symbolic-ref HEAD refs/heads/main
git config --file gitconfig "url.file://$work/origin.git.insteadOf" "https://$module"
GIT_CONFIG_GLOBAL=$work/gitconfig GOPRIVATE=$module GOMODCACHE=$work/git/cache GOBIN=$work/git/bin \
  go install "$module/cmd/opcompat@$commit"
version=$(go version -m git/bin/opcompat | awk '$1 == "mod" { print $3 }')
try_program git

# The first install left the module's zip in its cache, laid out as a proxy is.
mkdir -p "served/$module"
cp -R "git/cache/cache/download/$module/@v" "served/$module/"
export GOPROXY=file://$work/served,$proxy GONOPROXY=none GOMODCACHE=$work/zip/cache
GOBIN=$work/zip/bin go install "$module/cmd/opcompat@$version"
try_program zip

cp -R "$root/scripts/testdata/outside" outside
cd outside
go mod init example.com/outside
go get "$module@$version"
[ "$(go run .)" = "major migrated" ] || fail "the outside module prints something else"
echo "ok: an outside module builds against $version"
cd "$work"

try_package() {
  try_program "$1"
  (cd "$1/run" && ../bin/python -c '
import opcompat
assert not opcompat.check("tf@1.14", "tf@2.19").passed
assert opcompat.migrate("model.pbtxt", "tf@1.10", "again.pb").outcome == "migrated"') || fail "the package from $1 does not work"
}

python3 -m venv url
url/bin/pip install -q --no-index "git+file://$work/origin.git"
try_package url

python3 -m venv wheel
url/bin/pip wheel -q --no-index --wheel-dir wheels "git+file://$work/origin.git"
PATH=$work/wheel/bin wheel/bin/pip install -q --no-index --find-links wheels opcompat
try_package wheel
