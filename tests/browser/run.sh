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

export SYNCLAB_CHROMIUM=${SYNCLAB_CHROMIUM:-$(command -v chromium || command -v chromium-browser)}
export SYNCLAB_FIREFOX=${SYNCLAB_FIREFOX:-$(command -v firefox-esr || command -v firefox)}

# The book makes the levels that it lacks. The test runner has the labs compiled already, so it
# makes all but the first.
if [[ $1 == --build-book ]]; then
  [[ -n $SYNCLAB_CHROMIUM$SYNCLAB_FIREFOX ]] || skip "there is no browser"
  root=$(readlink -f ../..)
  cd "$root"
  # shellcheck source=common/scripts/setup.sh
  source common/scripts/setup.sh
  # shellcheck source=common/scripts/book.sh
  source common/scripts/book.sh
  for lab in $(labs_with_a_game | tail -n +2); do
    update_level "$lab" "$build/tests/test-runner" play labs/"$lab"-*/lab.cu --level
  done
  exec ./synclab book
fi

export SYNCLAB_BROWSER=${2:-chromium}
if [[ $SYNCLAB_BROWSER == firefox ]]; then
  [[ -n $SYNCLAB_FIREFOX ]] || skip "there is no firefox on the PATH, and SYNCLAB_FIREFOX names none"
else
  [[ -n $SYNCLAB_CHROMIUM ]] || skip "there is no chromium on the PATH, and SYNCLAB_CHROMIUM names none"
fi
exec node --test-reporter=spec "$1.test.js"
