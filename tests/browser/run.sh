#!/usr/bin/env bash
# run.sh NAME [chromium|firefox]: runs the tests of NAME.test.js, or exits 77 and says what they lack.
# run.sh --build-book: builds the book that some of them open, unless all would be skipped.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

skip() {
  echo "test skipped: $*"
  exit 77
}

command -v node > /dev/null || skip "there is no Node.js"
[[ -d node_modules/playwright-core ]] || skip "first run: npm ci --prefix tests/browser"

# The book makes the levels that it lacks. The test runner has the labs compiled already, so it
# makes all but the first.
if [[ $1 == --build-book ]]; then
  cd ../..
  build=${SYNCLAB_BUILD_DIR:-build}
  mkdir -p "$build/levels"
  for lab in $(grep -ohP 'class="synclab-game" data-lab="\K[0-9]+' docs/course/*.md | tail -n +2); do
    "$build/tests/test-runner" play labs/"$lab"-*/lab.cu --level > "$build/levels/$lab.part"
    mv "$build/levels/$lab.part" "$build/levels/$lab.json"
  done
  exec ./synclab book
fi

export SYNCLAB_BROWSER=${2:-chromium} SYNCLAB_CHROMIUM SYNCLAB_FIREFOX
if [[ $SYNCLAB_BROWSER == firefox ]]; then
  SYNCLAB_FIREFOX=${SYNCLAB_FIREFOX:-$(command -v firefox-esr || command -v firefox)} ||
    skip "there is no firefox on the PATH, and SYNCLAB_FIREFOX names none"
else
  SYNCLAB_CHROMIUM=${SYNCLAB_CHROMIUM:-$(command -v chromium || command -v chromium-browser)} ||
    skip "there is no chromium on the PATH, and SYNCLAB_CHROMIUM names none"
fi
exec node --test-reporter=spec "$1.test.js"
