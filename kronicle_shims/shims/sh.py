"""The POSIX sh dialect: the shim, and the pre-push hook."""

import os
import shlex
from collections.abc import Iterable, Sequence

from kronicle_shims.gate.rules.fastpath import FastPath
from kronicle_shims.gate.rules.table import known_tools
from kronicle_shims.shims import interpreter, layout
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill

# `${name@a}` needs bash 4.4. It is inside `eval`, since other shells must be able to parse the script.
_ALTERED = """eval '[[ ${SHELLOPTS@a}${BASHOPTS@a}${IFS@a}${PS4@a}${OPTIND@a} == *x* ]]'"""
_ALTERED_IN_OLD_BASH = "eval 'compgen -e SHELLOPTS' >/dev/null"


def render(shim: Shim) -> bytes:
    # make starts its children by its argv[0], and they must come through the shim. A tool that we do not
    # know may find its own files by argv[0], as python does, so it is given its real path.
    keeps_name = interpreter.choose().bash_version and shim.tool in known_tools()
    values = {
        "TOOL": shim.tool,
        "IS_LOCAL": "\n".join(f"  {line}" for line in _is_local(shim.fast_path)),
        "MARKER": _slashed(os.path.join(layout.markers(""), shim.tool)),
        "ARGV0": f"${{BASH_VERSION+-a{shim.tool}}} " if keeps_name else "",
    }
    return os.fsencode(fill("shim.sh", _common(shim) | values))


def render_hook(shim: Shim, earlier_shell: Sequence[str]) -> bytes:
    """With `earlier_shell`, the earlier hook is read by that shell under this hook's `$0`."""
    earlier = '"$1"'
    if earlier_shell:
        source = """-c '. "$(cd -P -- "$(dirname -- "$0")" >/dev/null && pwd).kronicle/pre-push"' "$0\""""
        earlier = f"{shlex.join(earlier_shell)} {source}"
    return os.fsencode(fill("pre-push.sh", _common(shim) | {"EARLIER": earlier}))


def quote_path(path: str) -> str:
    return shlex.quote(_slashed(path))


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")


def _common(shim: Shim) -> dict[str, str]:
    shell = interpreter.choose()
    altered = _ALTERED if shell.bash_version >= (4, 4) else _ALTERED_IN_OLD_BASH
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
        "ALTERED": f"bash_altered_exports() {{ case $- in *p*) {altered} ;; *) false ;; esac; }}",
        "CHECK": fill("check.sh", check).rstrip("\n"),
    }


def _is_local(fast: FastPath) -> list[str]:
    """The body of a function that succeeds when its arguments are certainly a local command."""
    arms = [
        (_any_of(fast.skip), "shift"),
        (_any_of(fast.skip_with_value), "[ $# -gt 1 ] || return; shift 2"),
        (_any_of(fast.skip_prefixes, "*"), "shift"),
        (_any_of(fast.verbs), "return 0"),
        *_two_word_arms(fast),
        ("*", "return 1"),
    ]
    variables = "".join(f"${{{name}-}}" for name in fast.unless_env)
    return [
        *([f'[ -z "{variables}" ] || return'] if variables else []),
        "while [ $# -gt 0 ]; do",
        "  case $1 in",
        *(f"  {pattern}) {action} ;;" for pattern, action in arms if pattern),
        "  esac",
        "done",
        "return 0" if fast.bare else "return 1",
    ]


def _two_word_arms(fast: FastPath) -> list[tuple[str, str]]:
    seconds: dict[str, list[str]] = {word: [] for word in fast.last}
    for first, second in fast.pairs:
        seconds.setdefault(first, []).append(second)
    firsts_by_action: dict[str, list[str]] = {}
    for first, words in seconds.items():
        action = f"case ${{2-}} in {_any_of(words)}) return 0 ;; esac; " if words else ""
        action += "[ $# = 1 ]; return" if first in fast.last else "return 1"
        firsts_by_action.setdefault(action, []).append(first)
    return [(_any_of(firsts), action) for action, firsts in firsts_by_action.items()]


def _any_of(words: Iterable[str], suffix: str = "") -> str:
    return "|".join(("'esac'" if word == "esac" else shlex.quote(word)) + suffix for word in words)
