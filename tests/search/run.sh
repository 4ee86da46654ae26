#!/usr/bin/env bash
# Compares the reduced search with plain enumeration on many more random programs than the tests do.
# A program whose plain enumeration takes more than RUNS runs is left out.
#
#   tests/search/run.sh [FIRST [PROGRAMS [RUNS]]]      1, 400 and 1500 by default
set -euo pipefail

root=$(readlink -f "$(dirname "$0")/../..")
"$root/synclab" test --unit -- -R 'digest is SHA' > /dev/null
SYNCLAB_FIRST_PROGRAM=${1:-1} SYNCLAB_PROGRAMS=${2:-400} SYNCLAB_MAX_RUNS=${3:-1500} \
  exec "${SYNCLAB_BUILD_DIR:-$root/build}/tests/test-unit" 'The reduced search*'
