#!/usr/bin/env bash
# Tries the last commit as three strangers would: a clone by git URL, a release archive made from
# it, and a project that lets FetchContent build the checker. Each builds the program afresh, which
# is why `./synclab test` leaves this out.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=common/scripts/setup.sh
source "$root/common/scripts/setup.sh"
unset SYNCLAB_BUILD_DIR

scratch=$(mktemp -d -t 'synclab tést XXXXXX')
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache CMAKE_BUILD_PARALLEL_LEVEL=$jobs
commit=$(git -C "$root" rev-parse HEAD)

SECONDS=0
git clone -q "file://$root" clone
git -C clone checkout -q "$commit"
clone/synclab run 01
say "the clone ran lab 01 after $SECONDS s"
for lab in 02 03 04; do clone/synclab run $lab --device virtual; done
[[ ! -e clone/build/bin/synclab-learner ]] || die "the starter did not serve the first week's labs"
clone/synclab check clone/tests/search/primitives/split_sum.cu --exhaustive
say "it built check and the search on their first use"

(cd clone && cmake --preset release && cmake --build build/release --target package)
mkdir package
tar -xf clone/build/release/synclab-*.tar.gz -C package --strip-components=1
rm -rf clone
if ldd package/bin/synclab package/lib/synclab/*.so | grep libfmt; then
  die "the release archive needs a library that another machine may lack"
fi
package/bin/synclab run 01
say "the archive ran lab 01"

cmake -S "$root/tests/package/consumer" -B consumer "-DSYNCLAB_URL=file://$root" \
  "-DSYNCLAB_TAG=$commit"
cmake --build consumer
ctest --test-dir consumer --output-on-failure --no-tests=error -E wrong
say "FetchContent built the checker and ran it"
