#!@INTERPRETER@
# kronicle pre-push hook. `kronicle shim install` writes this file, and overwrites changes.
# The hook that was here before is kept beside this folder, in FOLDER.kronicle, and runs after the check.
# shellcheck disable=SC2016,SC3013,SC3028,SC3043
@CHECK@

# The earlier hook may look for its neighbours, so its folder has a link to each of them.
link_neighbours() {
  local file
  for file in "$1"/* "$1"/.[!.]*; do
    case ${file##*/} in pre-push | *.sample) continue ;; esac
    [ ! -e "$file" ] || [ -e "$1.kronicle/${file##*/}" ] ||
      command -p ln -s "../${1##*/}/${file##*/}" "$1.kronicle/" 2>/dev/null
  done
}

run() {
  restore_exports "$@"
  exec "$@"
}

# A function, since bash 3.2 cannot parse a case inside a command substitution.
own_folder() {
  case $0 in */*) CDPATH='' cd -- "${0%/*}" || return ;; esac
  pwd -P
}

# hand_over FOLDER ARG...
hand_over() {
  if [ ! -d "$1" ] || { [ -d "$1.kronicle" ] && [ ! -x "$1.kronicle" ]; }; then
    printf 'kronicle: did NOT push: %s cannot reach the hook that was there before it. Give this user access to its folder, and to the .kronicle folder beside that.\n' "$0" >&2
    return 1
  fi
  if [ -x "$1.kronicle/pre-push" ] || [ -h "$1.kronicle/pre-push" ]; then
    link_neighbours "$1"
    set -- "$1.kronicle/pre-push" "${2-}" "${3-}"
    [ -x "$1" ] || return 0
    # A pull can change a linked hook, even to another language, after install has chosen how to start it.
    if [ -h "$1" ] && [ "$1" -nt "$0" ]; then run "$@"; fi
    run @EARLIER@ "$2" "$3"
  elif [ "${0##*/}" = pre-push ] && command -v git-lfs >/dev/null &&
    [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ]; then
    # git-lfs would have put its own hook here on first use. Without one, a push leaves its files behind.
    run git lfs pre-push "${2-}" "${3-}"
  fi
}

check pre-push git push "${1-}"
(hand_over "$(own_folder)" "$@") || exit
# Lines that are added below this one run last, and are kept.
