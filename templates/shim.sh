#!@INTERPRETER@
# kronicle shim for @TOOL@. `kronicle shim install` writes this file, and overwrites changes.
# shellcheck disable=SC2016,SC3013,SC3043
is_local() {
@IS_LOCAL@
}

# find_real STATE SKIP: the next @TOOL@ on PATH after this one, going round, less the first SKIP.
find_real() {
  local IFS=: dir skip="$2" passed=''
  set -f
  for dir in $PATH"" : $PATH""; do
    case $dir in /*) ;; :) passed=1 && continue ;; \~/*) dir=$HOME${dir#?} ;; *) dir=./$dir ;; esac
    [ -x "$dir/@TOOL@" ] || continue
    if [ "$dir/@TOOL@" -ef "$0" ]; then
      passed=1
    elif [ "$passed" ] && [ -f "$dir/@TOOL@" ] && [ ! -e "$dir/@MARKER@" ] && [ $((skip -= 1)) -lt 0 ]; then
      set +f
      export KRONICLE_SHIM_HOPS="$1:$2:$dir/@TOOL@"
      return
    fi
  done
  return 1
}

@ALTERED@

case ${KRONICLE_SHIM_HOPS-} in */@TOOL@) ;; *)
  is_local "$@" && ! bash_altered_exports && find_real "1:$$:" 0 && exec @ARGV0@"${KRONICLE_SHIM_HOPS##*:}" "$@" ;;
esac

# KRONICLE_SHIM_HOPS is DEPTH:PID:SUM:SKIP:PATH. When one process comes back twice with the same
# arguments and environment, PATH is a wrapper that calls back, and the next @TOOL@ is tried.
take_hop() {
  local hops="${KRONICLE_SHIM_HOPS-}" depth=0 sum='' skip=0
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
  [ "$depth" -le 64 ] && find_real "$depth:$$:$sum" "$skip" && return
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
exec @ARGV0@"${KRONICLE_SHIM_HOPS##*:}" "$@"
