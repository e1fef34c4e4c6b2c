#!@INTERPRETER@
# kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
# shellcheck disable=SC2016,SC2194,SC3013,SC3028,SC3043
find_quickly() { # find_real for the usual call. Fails for a nested one, or an odd PATH or environment.
  case ${KRONICLE_SHIM_HOPS:+${KRONICLE_SHIM_HOPS##*/}}:$PATH:/ in @TOOL@:* | *:[!/]*) return 1 ;; esac
  @FAIL_IF_ALTERED@
  local IFS=: dir started=
  set -f
  for dir in $PATH; do
    [ -x "$dir/@TOOL@" ] || continue
    [ "$dir/@TOOL@" -ef "$0" ] && started=1 && continue
    [ "$started" ] && [ -f "$dir/@TOOL@" ] && [ ! -e "$dir/@MARKER@" ] &&
      export KRONICLE_SHIM_HOPS="1:$$::0:$dir/@TOOL@" && set +f && return
  done
  return 1
}

# A shell reads no further than it runs, so the commonest local commands come before the full lists.
case ${1-} in
@COMMONEST@*) false ;;
esac && find_quickly && @EXEC@

is_local() {
  @UNLESS_ENV@while [ $# != 0 ]; do
    case $1 in @SKIP_PREFIXES@'' | *[[:space:]/]*) return 1 ;; esac
    case @VERBS@ in *" $1 "*) return 0 ;; esac
    case @SKIP@ in *" $1 "*) shift && continue ;; esac
    case @SKIP_WITH_VALUE@ in *" $1 "*) shift $(($# > 1 ? 2 : 1)) && continue ;; esac
    case ${2-} in *[[:space:]]*) return 1 ;; esac
    case @PAIRS_AND_LAST@ in *" $1${2+/$2} "*) return 0 ;; esac
    return 1
  done
  @BARE@
}

is_local "$@" && find_quickly && @EXEC@

find_real() { # STATE SKIP FOLDERS STARTED: searches from this shim's own place on, and goes round.
  local IFS=: dir skip="$2" started="$4"
  for dir in $3 "${0%/*}" $3; do
    [ -x "$dir/@TOOL@" ] || continue
    [ "$dir/@TOOL@" -ef "$0" ] && started=1 && continue
    [ "$started" ] && [ -f "$dir/@TOOL@" ] && [ ! -e "$dir/@MARKER@" ] && [ $((skip -= 1)) -lt 0 ] &&
      export KRONICLE_SHIM_HOPS="$1:$2:$dir/@TOOL@" && return
  done
  return 1
}

# KRONICLE_SHIM_HOPS is DEPTH:PID:SUM:SKIP:FILE. When one process comes back twice with the same
# arguments and environment, FILE is a wrapper that calls back, and the next @TOOL@ is tried.
take_hop() {
  local IFS=: dir folders='' rest="$PATH:" hops="${KRONICLE_SHIM_HOPS-}" depth=0 sum='' skip=0
  case $hops in */@TOOL@) depth=${hops%%:*} ;; esac
  case $depth in '' | 0* | *[!0-9]* | ???*) depth=0 hops='' ;; esac
  case $hops in "$depth:$$:"*)
    sum=$({ unset KRONICLE_SHIM_HOPS PATH SHLVL && export -p && printf '%s\n' "$PWD" "$@"; } | command -p cksum) ;;
  esac
  if [ "$sum" ] && skip=${hops#"$depth:$$:$sum:"} && [ "$skip" != "$hops" ]; then
    skip=$((${skip%%:*} + 1))
  else
    skip=0 depth=$((depth + 1))
  fi
  set -f
  # Not by field splitting: shells differ on whether it keeps a trailing empty entry.
  while [ "$rest" ]; do
    dir=${rest%%:*} rest=${rest#*:}
    case $dir in /*) ;; \~/*) dir=$HOME${dir#?} ;; *) dir=./$dir ;; esac
    folders=${folders:+$folders:}$dir
  done
  set -- "$depth:$$:$sum" "$skip" "$folders"
  [ "$depth" -le 64 ] && { find_real "$@" "" || find_real "$@" 1; } && set +f && return
  if [ "$depth" -gt 64 ] || [ "$skip" -gt 0 ]; then
    printf 'kronicle: did NOT run @TOOL@: %s and %s call each other in a loop. Put the folder of the real @TOOL@ between them on PATH.\n' \
      "$0" "${hops##*:}" >&2
  else
    printf 'kronicle: @TOOL@: command not found: PATH has only the shim, %s. Install @TOOL@, or add its folder to PATH.\n' "$0" >&2
  fi
  exit 127
}

@CHECK@

take_hop "$@"
is_local "$@" || check shim @TOOL@ "$@"
restore_exports "${KRONICLE_SHIM_HOPS##*:}" "$@"
@EXEC@
