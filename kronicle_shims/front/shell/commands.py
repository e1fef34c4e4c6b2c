"""The simple commands in a POSIX shell or PowerShell line, as far as they show without running anything."""

from __future__ import annotations

import os

from kronicle_shims.files import native
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.rules.target import resolve
from kronicle_shims.front.shell.inner import Input, piped_on, script_of, tokens_of
from kronicle_shims.front.shell.tokens import Token

_KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac")
_HEADERS = ("for", "select", "case")
EXPANDING = "$`(*?[{"  # What the shell replaces in an unexpanded word starts with one of these.
_DEEPEST = 12  # Of `sh -c` within `sh -c`.

# Programs that run their operands, each with its flags that take a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u --unset -C --chdir -P",
    "exec": "-a",
    "nice": "-n --adjustment",
    "nohup": "",
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t",
    "time": "-f --format -o --output",
    "timeout": "-k --kill-after -s --signal",
    "xargs": "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars",
}
_FOLDER_FLAGS = {"env": ("-C", "--chdir"), "sudo": ("-D", "--chdir")}


class SimpleCommand:
    """One program and its arguments. `argv` is never empty."""

    def __init__(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        self.argv = argv
        self.cwd = cwd  # After each plain `cd` before it.
        self.cwd_is_guess = False  # It follows a `cd` to a folder that the line does not spell out.
        self.other_path = False  # A wrapper such as `sudo` looks for it on a PATH of its own.
        self.env = env  # What the line assigns or exports for it.
        self.piped = False  # Its stdout goes to another command, or into a substitution.
        self.redirected = False  # Its stdout goes to a file or to another descriptor.
        self.outputs: list[str] = []  # Those files, ...
        self.appends = True  # ... and whether it only adds to their ends.
        self.unexpanded = False  # A `$`, a glob or xargs will change its words.


class _Scope:
    """What a subshell inherits, and cannot change for its parent."""

    def __init__(self, cwd: str, env: dict[str, str], depth: int, cwd_is_guess: bool = False) -> None:
        self.cwd, self.cwd_is_guess = cwd, cwd_is_guess
        self.previous = (cwd, True)  # Where `cd -` leads, and whether that is a guess.
        self.pushed: list[tuple[str, bool]] = []
        self.env = dict(env)
        self.urls: dict[str, str] = {}  # Variables that the line sets. Empty unless set once, to a URL.
        self.assigned: list[str] = []  # Each `NAME=value` so far. The whole line shares this list.
        self.depth = depth

    def copy(self) -> _Scope:
        scope = _Scope(self.cwd, self.env, self.depth, self.cwd_is_guess)
        scope.previous, scope.pushed = self.previous, list(self.pushed)
        scope.urls, scope.assigned = dict(self.urls), self.assigned
        return scope


def simple_commands(line: str, cwd: str, *, in_powershell: bool = False) -> list[SimpleCommand]:
    """In the order in which they would start, with wrappers such as `sudo` and `sh -c` taken off."""
    return _Parser(_Scope(cwd, {}, depth=0)).parse(tokens_of(line, in_powershell))


def assignments(line: str, *, in_powershell: bool) -> list[str]:
    """Each `NAME=value`, also where it belongs to no command, or stands in an inner shell."""
    scope = _Scope("", {}, depth=0)
    _Parser(scope).parse(tokens_of(line, in_powershell))
    return scope.assigned


def split_words(text: str) -> list[str]:
    """Splits at blanks and takes quotes off, as git does for an alias. There are no operators."""
    words: list[str] = []
    quote, escaped, between = "", False, True
    for character in text:
        if character.isspace() and not quote and not escaped:
            between = True
            continue
        if between:
            words.append("")
            between = False
        if escaped:
            words[-1], escaped = words[-1] + character, False
        elif character == "\\" and quote != "'":
            escaped = True
        elif character == quote or (character in "'\"" and not quote):
            quote = "" if quote else character
        else:
            words[-1] += character
    return words


class _Parser:
    def __init__(self, scope: _Scope) -> None:
        self.scope = scope
        self.found: list[SimpleCommand] = []
        self.words: list[Token] = []
        self.groups: list[tuple[int, _Scope]] = []  # Each open group's first command, and the scope outside.
        self.first = 0  # The first command that a pipe or redirection here applies to.
        self.outputs: list[tuple[str, str]] = []  # Each redirection of stdout, and where it leads.
        self.after_pipe = False
        self.stdin = Input()

    def parse(self, tokens: list[Token]) -> list[SimpleCommand]:
        redirection = ""
        for token in tokens:
            self._substitute(token)
            if not token.is_operator and redirection:
                self._redirect(redirection, token)
            elif not token.is_operator:
                self._word(token)
            elif "<" not in token.text and ">" not in token.text:
                self._finish(token.text)
            is_redirection = token.is_operator and ("<" in token.text or ">" in token.text)
            redirection = token.text if is_redirection else ""
        self._finish(";")
        return self.found

    def _substitute(self, token: Token) -> None:
        for tokens in token.substitutions:
            for command in _Parser(self.scope.copy()).parse(tokens):
                command.piped = True
                self.found.append(command)

    def _redirect(self, operator: str, word: Token) -> None:
        if _takes_stdout(operator, word.text):
            self.outputs.append((operator, word.text))
        elif operator in ("<", "0<"):
            self.stdin = Input(files=[word.text])
        elif operator.startswith("<<"):
            self.stdin = Input(word.text if operator == "<<<" else word.document)

    def _word(self, word: Token) -> None:
        if _is_assignment(word.text):
            self.scope.assigned.append(word.text)
        opens = not self.words and word.plain
        if opens and word.text in ("{", "if", "while", "until", *_HEADERS):
            self.groups.append((len(self.found), self.scope))
        elif opens and word.text in ("}", "fi", "done", "esac"):
            self._close_group()
        if not (opens and word.text in _KEYWORDS):
            self.words.append(word)

    def _close_group(self) -> None:
        if self.groups:
            self.first, self.scope = self.groups.pop()

    def _finish(self, operator: str) -> None:
        if operator == "\n" and self.after_pipe and not self.words and self.first == len(self.found):
            return  # The pipe goes on in the next line.
        piped = operator in ("|", "|&")
        if self.words and self.words[0].text not in _HEADERS:
            apart = piped or self.after_pipe or operator == "&"
            self.found += _commands(self.words, self.scope.copy() if apart else self.scope, self.stdin)
        self.stdin = piped_on(self.words, self.stdin) if piped else Input()
        for command in self.found[self.first :]:
            command.piped |= piped
            for redirection, destination in self.outputs:
                command.redirected = True
                command.outputs.append(destination)
                command.appends &= redirection.endswith(">>")
        self.words, self.first, self.outputs, self.after_pipe = [], len(self.found), [], piped
        if operator == "(":
            self.groups.append((len(self.found), self.scope))
            self.scope = self.scope.copy()
        elif operator == ")":
            self._close_group()


def _takes_stdout(operator: str, destination: str) -> bool:
    return operator.removeprefix("1").startswith((">", "&>")) and destination not in ("1", "/dev/stdout")


def _commands(words: list[Token], scope: _Scope, stdin: Input) -> list[SimpleCommand]:
    for word in words:
        _expand_folder(word, scope)
    command = SimpleCommand([word.text for word in words], scope.cwd, dict(scope.env))
    command.cwd_is_guess = scope.cwd_is_guess
    command.unexpanded = any(word.unexpanded for word in words)
    _take_assignments(command)
    while command.argv and _unwrap(command):
        _take_assignments(command)
    if not command.argv:
        for name, _, value in (word.text.partition("=") for word in words):
            scope.urls[name] = value if "://" in value and name not in scope.urls else ""
        return []
    script, arguments = script_of(command.argv, stdin)
    if script is None or scope.depth > _DEEPEST:
        _apply(command, scope)
        return [command]
    parser = _Parser(_Scope(command.cwd, command.env, scope.depth + 1, command.cwd_is_guess))
    parser.scope.assigned = scope.assigned
    inner = parser.parse(script)
    if command.argv[0] == "eval":  # It runs in the same shell.
        scope.cwd, scope.cwd_is_guess = parser.scope.cwd, parser.scope.cwd_is_guess
    for each in inner:
        each.unexpanded |= command.unexpanded
        each.other_path |= command.other_path
    return [command, *inner] if arguments else inner  # As in `bash -s deploy`, they may tell what it does.


def _expand_folder(word: Token, scope: _Scope) -> None:
    """For a word that starts with the home folder, the current one, or a URL that the line has named."""
    start, slash, rest = word.text.partition("/")
    variable = start.strip("${}") if word.unexpanded and start.startswith("$") else ""
    if start.startswith("~") or variable in ("HOME", "env:USERPROFILE"):
        folder = os.path.expanduser("~" if variable else start.replace("\0", ""))
    elif variable == "PWD" and not scope.cwd_is_guess:
        folder = scope.cwd
    elif scope.urls.get(variable):
        folder = scope.urls[variable]
    else:
        return
    word.text = folder + slash + rest
    word.unexpanded &= "$" in folder or any(mark in rest for mark in EXPANDING)


def _take_assignments(command: SimpleCommand) -> None:
    while command.argv and _is_assignment(command.argv[0]):
        name, _, value = command.argv.pop(0).partition("=")
        command.env[name] = value


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


def _unwrap(command: SimpleCommand) -> bool:
    """Takes one wrapper and its flags off the front. False if there is none, or it runs nothing."""
    name, rest, cwd = tool_name(command.argv[0]), command.argv[1:], command.cwd
    if name not in _WRAPPERS or (name == "command" and rest[:1] in (["-v"], ["-V"])):
        return False
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        if name == "env" and word in ("-S", "--split-string") and rest:
            rest[:1] = split_words(rest[0])
        command.other_path |= (name, word) in (("env", "-i"), ("env", "-"), ("command", "-p"))
        flag, value = _valued_flag(word, _WRAPPERS[name].split())
        if flag and not value and rest:
            value = rest.pop(0)
        if flag in _FOLDER_FLAGS.get(name, ()):
            is_hidden = command.unexpanded and any(mark in value for mark in EXPANDING)
            command.cwd_is_guess |= is_hidden
            cwd = cwd if is_hidden else resolve(cwd, value)
    if name == "timeout":
        del rest[:1]
    if rest:
        command.argv, command.cwd = rest, cwd
        command.unexpanded |= name == "xargs"
        command.other_path |= name == "sudo"
    return bool(rest)


def _valued_flag(word: str, valued: list[str]) -> tuple[str, str]:
    """The flag in `word` that takes a value, and the value if it is attached."""
    if word.startswith("--"):
        flag, _, value = word.partition("=")
        return (flag, value) if flag in valued else ("", "")
    for end, letter in enumerate(word[1:], 2):
        if "-" + letter in valued:
            return "-" + letter, word[end:]
    return "", ""


def _apply(command: SimpleCommand, scope: _Scope) -> None:
    """Follows `cd` and `export`."""
    name, *rest = command.argv
    if name in ("cd", "pushd", "popd"):
        here = (scope.cwd, scope.cwd_is_guess)
        scope.cwd, scope.cwd_is_guess = _destination(command, scope)
        scope.previous = here
        if name == "pushd":
            scope.pushed.append(here)
    elif name == "export":
        for word in filter(_is_assignment, rest):
            variable, _, scope.env[variable] = word.partition("=")


def _destination(command: SimpleCommand, scope: _Scope) -> tuple[str, bool]:
    """The folder after `cd`, `pushd` or `popd`, and whether it is a guess. The best guess is to stay."""
    name, *operands = (word for word in command.argv if word not in ("-L", "-P", "--"))
    if name == "popd" and scope.pushed and not operands:
        return scope.pushed.pop()
    if operands == ["-"]:
        return scope.previous
    folder = native(operands[0]) if operands else os.path.expanduser("~")
    is_hidden = command.unexpanded or "{}" in folder  # xargs and find fill that in.
    if is_hidden or folder.startswith(("-", "+")) or (name != "cd" and not operands):
        return scope.cwd, True
    return os.path.normpath(os.path.join(scope.cwd, folder)), scope.cwd_is_guess and not os.path.isabs(folder)
