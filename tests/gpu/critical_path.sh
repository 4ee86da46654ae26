#!/usr/bin/env bash
# Tests the critical path against a GPU's times for every right answer that the course keeps. Of the
# pairs of answers to one lab whose times differ by 1.5 times or more, it must rank 90% rightly.
#
#   tests/gpu/critical_path.sh --record    on an idle GPU: takes the times, and rewrites the tables
#   tests/gpu/critical_path.sh --tables    with no GPU: rewrites the tables from the recorded times
#   tests/gpu/critical_path.sh             with no GPU: only tests today's model against those times
#
# It needs the test runner, which `./synclab test --pages` builds.
set -euo pipefail
export LC_ALL=C

cd "$(dirname "$0")/../.."
export runner=${SYNCLAB_BUILD_DIR:-build}/tests/test-runner
times=docs/data/answer-times.json
page=docs/critical-path.md
scratch=$(mktemp -d)
export scratch
trap 'rm -rf "$scratch"' EXIT
shopt -s nullglob

answers_to() { printf '%s\n' {solutions,tests/course/answers,tests/course/dodges}/"$1"/*.cu; }

# The checker must pass an answer at all its sizes before it may reach the GPU.
prepare_lab() {
  set -euo pipefail
  local lab=$1 file flags=(-std=c++17 -O2 -arch=native -I common/include -I "labs/$1")
  if jq -e .needs.rdc "labs/$lab/lab.json" > /dev/null; then flags+=(-rdc=true); fi
  for file in $(answers_to "$lab"); do
    "$runner" show "$file" --device virtual > /dev/null || { echo "$file does not pass" >&2 && exit 1; }
  done
  nvcc "${flags[@]}" -include "$("$runner" join "$file")" "labs/$lab/lab.cu" -o "$scratch/$lab"
}

record() {
  local lab file labs
  export -f answers_to prepare_lab
  mapfile -t labs < <(basename -a labs/[0-9]*)
  # shellcheck disable=SC2016 # the inner shell expands it
  printf '%s\n' "${labs[@]}" | xargs -n 1 -P "$(nproc)" bash -O nullglob -c 'prepare_lab "$1"' -
  for lab in "${labs[@]}"; do
    for file in $(answers_to "$lab"); do
      rm -f "$scratch/record"
      SYNCLAB_TEST_ANSWER=$file SYNCLAB_RECORD=$scratch/record "$scratch/$lab" --repeat 21 > /dev/null ||
        { echo "$file is left out: it failed, or needs another GPU" >&2 && continue; }
      jq -sc --arg file "$file" \
        '{$file, gpu_us: (map(select(.event == "trial").microseconds) | sort | .[10] * 10 | round / 10)}' \
        "$scratch/record"
    done
  done > "$scratch/times"
  jq -s --arg gpu "$(nvidia-smi --query-gpu=name --format=csv,noheader | head -1)" \
    '{format: 1, $gpu, answers: .}' "$scratch/times" > "$times"
}

[[ -d solutions ]] || { echo "test skipped: a handout has no answers" && exit; }
if [[ ${1-} == --record ]]; then record; fi

# Each answer's critical path in microseconds, or null if it does not pass.
for file in $(jq -r '.answers[].file' "$times"); do
  [[ -f $file ]] || { echo "$file is gone; take it out of $times" >&2 && exit 1; }
  printf '["%s", %s]\n' "$file" "$("$runner" show "$file" --json --seed 1)"
done | jq -s 'map({(.[0]): (.[1] | if .verdict == "ok" then .measures.critical_path_us else null end)}) | add' \
  > "$scratch/model"
report() {
  jq -r --slurpfile model "$scratch/model" --arg part "$1" -f tests/gpu/critical_path.jq "$times"
}

if (($#)); then
  { sed '/^<!-- tables -->$/q' "$page" && report tables; } > "$scratch/page"
  cp "$scratch/page" "$page"
fi
report summary
[[ $(report verdict) == true ]]
