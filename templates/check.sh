# check LAYER TOOL ARG...: returns only if the command may run.
check() {
  # In the background, since a shell holds back a signal until its foreground child has ended.
  trap 'stop INT 130' INT
  trap 'stop QUIT 131' QUIT
  trap 'stop TERM 143' TERM
  (trap - INT QUIT && exec @PYTHON@ -I -S @LAUNCHER@ check "$@") </dev/null &
  wait $! 2>/dev/null
  set -- $? "$2"
  trap - INT QUIT TERM
  case $1 in 76) return 0 ;; 77 | 129 | 131) exit "$1" ;; 130) stop INT 130 ;; 143) stop TERM 143 ;; esac
  printf 'kronicle: @OUTCOME@: the check broke (exit %s). Reinstall kronicle if it has moved, then run: %s\n' \
    "$2" "$1" @REPAIR@ >&2
  (
    [ "${KRONICLE_DATA_DIR-}" ] || KRONICLE_DATA_DIR=@DATA_DIR@
    cd -- "$KRONICLE_DATA_DIR" >&2 && umask 077 && command -p mkdir -p decisions || exit
    printf '%s\t%s\t@DECISION@\t%s\n' "$(command -p date +%s)" "$2" "$1" >>decisions/unchecked.tsv
  ) 2>/dev/null
  @ON_ERROR@
}

stop() {
  kill $! 2>/dev/null
  trap - "$1"
  kill -s "$1" $$
  exit "$2"
}

exports_are_intact() {
  @FAIL_IF_ALTERED@
}

restore_exports() {
  # shellcheck source=/dev/null
  if ! exports_are_intact && [ -r @RESTORE@ ]; then . @RESTORE@; fi
}
