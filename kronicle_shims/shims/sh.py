"""The POSIX sh dialect: the shim, and the pre-push hook."""

import os
import shlex
import textwrap
from collections.abc import Iterable, Sequence

from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.shims import interpreter, layout
from kronicle_shims.shims.fastpath import FastPath
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill

# Fails a function if the caller exported a variable that bash overwrites as it starts. `${name@a}` needs bash 4.4.
_ALTERED = "case ${SHELLOPTS@a}${BASHOPTS@a}${IFS@a}${PS4@a}${OPTIND@a} in *x*) return 1 ;; esac"
_ALTERED_IN_OLD_BASH = "! eval 'compgen -e SHELLOPTS' >/dev/null || return 1"
_COMMONEST_VERBS = 8


def render(shim: Shim) -> bytes:
    # make starts its children by its argv[0], and they must come through the shim. A tool that we do not
    # know may find its own files by argv[0], as python does, so it is given its real path.
    keeps_name = interpreter.choose().bash_version and shim.tool in known_tools()
    name = f"${{BASH_VERSION+-a{shim.tool}}} " if keeps_name else ""
    values = {
        "TOOL": shim.tool,
        "MARKER": _slashed(os.path.join(layout.markers(""), shim.tool)),
        "EXEC": f'exec {name}"${{KRONICLE_SHIM_HOPS##*:}}" "$@"',
    }
    return os.fsencode(fill("shim.sh", _common(shim) | _fast_path_values(shim.fast_path) | values))


def render_hook(shim: Shim, earlier_shell: Sequence[str]) -> bytes:
    """With `earlier_shell`, the earlier hook is read by that shell under this hook's `$0`."""
    earlier = '"$1"'
    if earlier_shell:
        source = """-c '. "$(cd -P -- "$(dirname -- "$0")" >/dev/null && pwd).kronicle/pre-push"' "$0\""""
        earlier = f"{shlex.join(earlier_shell)} {source}"
    return os.fsencode(fill("pre-push.sh", _common(shim) | {"EARLIER": earlier}))


def starts_launcher(path: str, shim_dir: str) -> bool:
    return f" {quote_path(layout.launcher(shim_dir))} " in layout.text_of(path)


def quote_path(path: str) -> str:
    return shlex.quote(_slashed(path))


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def _common(shim: Shim) -> dict[str, str]:
    shell = interpreter.choose()
    altered = _ALTERED if shell.bash_version >= (4, 4) else _ALTERED_IN_OLD_BASH
    fail_if_altered = {"FAIL_IF_ALTERED": f"case $- in *p*) {altered} ;; esac"}
    deny = shim.deny_on_error
    check = {
        "PYTHON": quote_path(shim.python),
        "LAUNCHER": quote_path(shim.launcher),
        "DATA_DIR": quote_path(shim.data_dir),
        "RESTORE": quote_path(layout.restore_script(shim.shim_dir)),
        "REPAIR": shlex.quote(f"kronicle shim install --dir {quote_path(shim.shim_dir)}"),
        "OUTCOME": "did NOT run `%s`, as it was NOT checked" if deny else "`%s` runs, but was NOT checked",
        "DECISION": "deny" if deny else "allow",
        "ON_ERROR": "exit 77" if deny else "return 0",
    }
    return {
        "INTERPRETER": shell.command,
        "CHECK": fill("check.sh", check | fail_if_altered).rstrip("\n"),
    } | fail_if_altered


def _fast_path_values(fast: FastPath) -> dict[str, str]:
    variables = "".join(f"${{{name}-}}" for name in fast.unless_env if name.isidentifier())
    # A shell cannot read TF_CLI_ARGS_run-all, so the verb that it adds words to is never certain.
    unreadable = [name for name in fast.unless_env if not name.isidentifier()]
    last = [word for word in fast.last if not any(name.endswith(f"_{word}") for name in unreadable)]
    prefixes = "|".join(f"{shlex.quote(prefix)}*" for prefix in fast.skip_prefixes)
    return {
        "COMMONEST": "" if fast.unless_env else _commonest(fast),
        "UNLESS_ENV": f'[ -z "{variables}" ] || return\n  ' if variables else "",
        "SKIP_PREFIXES": f"{prefixes}) shift && continue ;; " if prefixes else "",
        "VERBS": _word_list(fast.verbs),
        "SKIP": _word_list(fast.skip),
        "SKIP_WITH_VALUE": _word_list(fast.skip_with_value),
        "PAIRS_AND_LAST": _word_list([*map("/".join, fast.pairs), *last]),
        "BARE": "true" if fast.bare else "false",
    }


def _commonest(fast: FastPath) -> str:
    """Case arms for what prompts and editors call all day. The rules list the commonest words first."""
    verbs = "|".join(map(shlex.quote, fast.verbs[:_COMMONEST_VERBS]))
    arms = [f"{verbs}) ;;"] if verbs else []
    if verbs and fast.skip_with_value:
        arms.append(f"{shlex.quote(fast.skip_with_value[0])}) case ${{3-}} in {arms[0]} *) false ;; esac ;;")
    if "--version" in fast.last:
        arms.append("--version) [ $# = 1 ] ;;")
    return "".join(f"{arm}\n" for arm in arms)


def _word_list(words: Iterable[str]) -> str:
    """One string with a space on both sides of each word. bash parses it far faster than as many patterns."""
    lines = textwrap.wrap(" ".join(words), 104, break_on_hyphens=False, break_long_words=False)
    return shlex.quote(" " + " \n      ".join(lines) + " ")
