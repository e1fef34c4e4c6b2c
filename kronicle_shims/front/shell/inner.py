"""The script that a line gives to an inner shell: with `-c` or `eval`, or on its stdin."""

from __future__ import annotations

from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.tokens import Token, tokenize

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh")


class Input:
    """What a command gets on its stdin, as far as the line shows it: a text, or the contents of files."""

    def __init__(self, text: str = "", files: list[str] | None = None) -> None:
        self.text, self.files = text, files or []

    def as_script(self, arguments: list[str]) -> list[Token]:
        """What a shell that reads it would run. A file stands for itself, and is judged by its name."""
        script = tokenize(self.text)
        for file in self.files:
            script += [*map(Token, ["sh", file, *arguments]), Token(";", is_operator=True)]
        return script


def tokens_of(line: str, in_powershell: bool) -> list[Token]:
    if not in_powershell:
        return tokenize(line)
    from kronicle_shims.front.shell import powershell

    return powershell.tokenize(line)


def piped_on(words: list[Token], stdin: Input) -> Input:
    program, *rest = [word.text for word in words] or [""]
    if program == "cat":
        files = [word for word in rest if not word.startswith("-")]
        return Input(files=files) if files else stdin
    while rest[:1] in (["-n"], ["-e"], ["-E"]):
        del rest[0]
    return Input(" ".join(rest) if program == "echo" else "")


def script_of(argv: list[str], stdin: Input) -> tuple[list[Token] | None, list[str]]:
    """The line that a shell, `eval` or their PowerShell equivalents are given, and the arguments after `sh -s`."""
    if tool_name(argv[0]) not in _SHELLS:
        return _evaluated(argv), []
    letters, operands = _shell_options(argv[1:])
    if "c" in letters:
        return tokenize(operands[0]) if operands else None, []
    if "n" in letters or (operands and "s" not in letters):
        return None, []
    return stdin.as_script(operands) or None, operands


def _shell_options(words: list[str]) -> tuple[str, list[str]]:
    """The letters of a shell's flags, and the words after those."""
    letters, rest = "", list(words)
    while rest and rest[0].startswith(("-", "+")) and (word := rest.pop(0)) != "--":
        if not word.startswith("--"):
            letters += word
            if word.endswith(("o", "O")):
                del rest[:1]
    return letters, rest


def _evaluated(argv: list[str]) -> list[Token] | None:
    if argv[0] == "eval":
        return tokenize(" ".join(argv[1:]))
    if argv[0].lower() in ("iex", "invoke-expression"):
        return tokens_of(" ".join(argv[1:]), in_powershell=True)
    if tool_name(argv[0]) in ("pwsh", "powershell"):
        at = next((at for at, word in enumerate(argv) if word.lower() in ("-c", "-command")), None)
        return tokens_of(" ".join(argv[at + 1 :]), in_powershell=True) if at else None
    return None
