# Sourced by kronicle's scripts with a command as "$@", when the caller exported a variable that bash
# overwrites as it starts. Some of them are read-only in bash, so env puts the caller's values back.
# shellcheck shell=bash
if [[ -r /proc/$$/environ && -x /usr/bin/env && $1 != *=* ]]; then
  # The script's one variable doubles as the loop's: any other name could be one of the caller's.
  set -- ${KRONICLE_SHIM_HOPS+"KRONICLE_SHIM_HOPS=$KRONICLE_SHIM_HOPS"} "$@"
  while IFS= read -r -d '' KRONICLE_SHIM_HOPS; do
    case ${KRONICLE_SHIM_HOPS%%=*} in
    SHELLOPTS | BASHOPTS | IFS | PS[124] | OPTIND | OPTERR | OLDPWD) set -- "$KRONICLE_SHIM_HOPS" "$@" ;;
    esac
  done </proc/$$/environ
  exec /usr/bin/env "$@"
fi
set +p # Or an exported SHELLOPTS would make the tool's own bash scripts ignore BASH_ENV.
