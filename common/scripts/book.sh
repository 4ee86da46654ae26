# shellcheck shell=bash
# `./synclab book`: builds the docs into an mdBook, and checks their links.

: "${root:?}" "${build:?}"

book_usage() {
  cat << 'END'
Usage: ./synclab book [--check]

Builds the README, every page under docs/ and the debriefs into a book with search, and with the
levels of the game.

  --check   also check every link and anchor, in the Markdown and in the book.
            Addresses on the web are not visited.
END
}

missing_book_tools() {
  is_recent 0.5 mdbook --version || echo mdbook
  [[ $1 == no ]] || is_recent 0.23 lychee --version || echo lychee
}

# chapters FILE...: lists each file that is not in the summary yet, under its first heading.
chapters() {
  local file title
  for file; do
    [[ -f $file && ! -v listed[$file] ]] || continue
    listed[$file]=1
    title=$(sed -n '/^# /{s/^# //; s/\r$//; s/[][]/\\&/g; p; q}' "$file")
    printf -- '- [%s](<%s>)\n' "${title:-$file}" "$file"
  done
}

# The order of the reference is that of the README's links. What nothing links to comes last, so
# a new page needs no entry anywhere.
book_summary() {
  local -A listed=()
  local linked others debriefs=(solutions/*/debrief.md)
  mapfile -t linked < <(grep -oP '^\|.*?\]\(\Kdocs/[^/)#]+\.md' README.md)
  mapfile -t others < <(find . -name '*.md' ! -path './solutions/*' -printf '%P\n' | sort)
  printf '# Summary\n\n'
  chapters README.md
  printf '\n# Course\n\n'
  chapters docs/course/{README,primer}.md docs/course/[0-9]*.md docs/course/*.md
  printf '\n# Reference\n\n'
  chapters "${linked[@]}" "${others[@]}"
  # A handout has none.
  if [[ -f ${debriefs[0]} ]]; then
    printf '\n# Debriefs (spoilers)\n\n'
    chapters "${debriefs[@]}"
  fi
  printf '\n# Source\n\n'
  source_pages Labs labs
  source_pages Headers common/include
  [[ ! -d solutions ]] || source_pages "Solutions (spoilers)" solutions
}

# source_page FILE: prints the file as a page, with links to those of ours that it includes.
source_page() {
  local file=$1 name place links="" language=cpp
  [[ $file != *.json ]] || language=json
  while read -r name; do
    for place in "${file%/*}" "labs/$(basename "${file%/*}")" common/include; do
      [[ -f $place/$name ]] || continue
      links+="${links:+, }[\`$name\`]($(realpath --relative-to="${file%/*}" "$place/$name").md)"
      break
    done
  done < <(grep -oP '^#include ("|<(?=synclab/))\K[^">]+' "$file")
  # shellcheck disable=SC2016 # the backticks are Markdown's
  printf '# `%s`\n\n%s\n\n````%s\n%s\n````\n' "$file" "${links:+It includes $links.}" "$language" "$(< "$file")"
}

# source_pages TITLE FOLDER: writes FILE.md beside each source file, and lists those under the title.
source_pages() {
  local file
  printf -- '- [%s]()\n' "$1"
  while read -r file; do
    source_page "$file" > "$file.md"
    # shellcheck disable=SC2016
    printf -- '  - [`%s`](<%s.md>)\n' "${file#"$2"/}" "$file"
  done < <(find "$2" -type f -regex '.*[.]\(cu\|cuh\|hpp\|json\)' | sort)
}

# The book's source is a copy of the tree, so links that leave docs/ lead where they do here.
stage_book() {
  local name summary
  rm -rf "$1"
  mkdir -p "$1/src"
  cp "$root/docs/book.toml" "$1"
  for name in README.md CONTRIBUTING.md LICENSE docs labs solutions common tests; do
    [[ ! -e $root/$name ]] || tar -C "$root" -c --exclude=node_modules "$name" | tar -C "$1/src" -x
  done
  summary=$(cd "$1/src" && book_summary)
  # mdBook turns a README into index.html, but not the links to it. A folder has no page on disk.
  find "$1/src" -name '*.md' -exec sed -i -E \
    's#(\]\(([^):]*/)?)README\.md#\1index.md#g; s#(\]\([^):]*/)\)#\1index.md)#g' {} +
  # A browser would download a source file, so links lead to its page.
  find "$1/src" -name '*.md' -exec sed -i -E \
    's#(\]\(([^):]*/)?(labs|solutions|include)/[^):]*|\]\([^):/]*)\.(cu|cuh|hpp)\)#\1.\4.md)#g; s#(\]\([^):]*/lab\.json)\)#\1.md)#g' {} +
  cp -r "$root/docs/reading" "$1"
  {
    echo 'searchNames(['
    sed -nE 's/["\\]/\\&/g; s/^\| (`.*) \| (.*) \| (.*) \|$/["\1", "\2", "\3"],/p' "$root/docs/course/names.md"
    echo ']);'
  } >> "$1/reading/names.js"
  echo "$summary" > "$1/src/SUMMARY.md"
}

# mdBook can leave a page out of its search, but not a part of one. So the index is taken from a
# second book, whose lessons have no hints and whose pages name no solution.
hide_hints_from_search() {
  local stage=$1 names
  names=$(find "$stage/src" -path '*/solutions/*.cu' -printf '%f\n' | sed 's/[.]cu$//' | sort -u | paste -sd '|')
  [[ -z $names ]] || find "$stage/src/docs" "$stage"/src/*.md -name '*.md' ! -name SUMMARY.md -exec sed -i -E \
    "s/\b($names)[.]cu\b|\`([0-9]+-)?($names)\`/.../g" {} +
  sed -i '/<details><summary>Hint/,/<\/details>/d' "$stage"/src/docs/course/[0-9]*.md
  mdbook build "$stage" --dest-dir "$stage/plain" >&2 || die "mdbook failed; its errors are above."
  cp "$stage"/plain/searchindex*.js "$build"/book/searchindex*.js
}

labs_with_a_game() { grep -ohP 'class="synclab-game" data-lab="\K[0-9]+' "$root"/docs/course/*.md; }

# update_level LAB COMMAND...: if the level is stale, replaces it by what the command prints.
update_level() {
  local level=$build/levels/$1.json
  [[ ! -s $level || -n $(find "$root/labs/$1"-* "$root/common" -newer "$level" -print -quit) ]] || return 0
  say "playing every move of lab $1"
  mkdir -p "$build/levels"
  "${@:2}" > "$level.part" || die "lab $1 has no level."
  mv "$level.part" "$level"
}

# Each lesson that has a game gets its level, which the checker makes from the lab's source.
stage_levels() {
  local lab
  mkdir -p "$1/src/game"
  cp -r "$root/docs/game" "$1"
  for lab in $(labs_with_a_game); do
    update_level "$lab" "$build/bin/synclab-learner" play "$lab" --level
    # A page that is opened from a disk may load a script, but not JSON.
    printf 'startGame(%s);\n' "$(< "$build/levels/$lab.json")" > "$1/src/game/$lab.js"
  done
}

check_links() {
  lychee --offline --include-fragments --no-progress "$@" >&2 && return
  say "some links are broken; they are listed above."
  exit 1
}

build_book() {
  local check=no stage=$build/book-source pages
  case $* in
    "") ;;
    --check) check=yes ;;
    -h | --help) book_usage && return ;;
    *) die "book takes only --check; see ./synclab book --help" ;;
  esac

  build_if_stale synclab-learner synclab_learner synclab_runtime
  lock_build
  provide missing_book_tools "$check"
  stage_book "$stage"
  stage_levels "$stage"
  [[ -d $stage/src/solutions ]] || sed -i '/^"solutions"/d' "$stage/book.toml"
  mdbook build "$stage" --dest-dir "$build/book" >&2 || die "mdbook failed; its errors are above."
  hide_hints_from_search "$stage"
  if [[ $check == yes ]]; then
    # The Markdown as a repository's viewer shows it, and then the book.
    mapfile -t pages < <(cd "$stage/src" && find . -name '*.md' ! -name SUMMARY.md ! -name '*.*.md')
    (cd "$root" && check_links "${pages[@]}")
    mapfile -t pages < <(cd "$build/book" && find . -name '*.html' ! -name 404.html)
    (cd "$build/book" && check_links --index-files index.html "${pages[@]}")
  fi
  unlock_build
  echo "The book is in $build/book/index.html"
}
