"""Cuts a PowerShell line into the words and operators of the POSIX line that would do the same."""

from __future__ import annotations

from kronicle_shims.front.shell.tokens import DEEPEST, Scanner, Token

_CMDLETS = {
    **dict.fromkeys(("get-content", "gc", "cat", "type"), "cat"),
    **dict.fromkeys(("set-location", "sl", "cd", "chdir"), "cd"),
    **dict.fromkeys(("push-location", "pushd"), "pushd"),
    **dict.fromkeys(("pop-location", "popd"), "popd"),
}
_COUNTS = ("-totalcount", "-head", "-first")
_SWITCHES = ("-path", "-literalpath", "-lp", "-raw", "-force", "-passthru")  # Or the operand follows.
_IRRELEVANT = ("-encoding", "-erroraction", "-ea")  # Each takes a value.


def tokenize(line: str) -> list[Token]:
    return _PowerShellReader(line, depth=0).tokens()


class _PowerShellReader(Scanner):
    def tokens(self, until_close: bool = False) -> list[Token]:
        tokens: list[Token] = []
        words: list[Token] = []
        while (token := self._token()) is not None:
            if not token.is_operator:
                words.append(token)
            elif token.text == ")" and until_close:
                break
            else:
                tokens += [*_as_posix(words), token]
                words = []
        return tokens + _as_posix(words)

    def _token(self) -> Token | None:
        while self._next_is(" ", "\t", "\r", "`\n", "`\r", "<#"):
            if self._next_is("<#"):
                self._skip_to("#>")
                self.at += 2
            else:
                self.at += 3 if self._next_is("`\r\n") else 2 if self._next_is("`") else 1
        if self._next_is("#"):
            self._skip_to("\n")
        if self.at >= len(self.text):
            return None
        if self._next_is("{", "}"):  # A block shares its folder and variables with what is around it.
            self.at += 1
            return Token(";", is_operator=True)
        if not self._next_is("(") and (operator := self._operator()):
            return Token(operator, is_operator=True)
        word = self._word()
        if word.plain and (word.text.isdigit() or word.text == "*") and self._next_is(">"):
            return Token(word.text.strip("*") + self._operator(), is_operator=True)
        return word

    def _word(self) -> Token:
        word = Token()
        while self.at < len(self.text) and not self._next_is(*" \t\r\n;&|)<>{}"):
            if self._next_is("@'\n", "@'\r", '@"\n', '@"\r'):
                word.text, word.plain = word.text + self._skip_to(f"\n{self.text[self.at + 1]}@")[3:], False
                self.at += 3
            elif self._next_is("'", '"'):
                self._string(word)
            elif self._next_is("("):
                self._substitution(word)
            else:
                word.unexpanded |= self._next_is("*", "?")
                self._character(word, escapable=None)
        return word

    def _string(self, word: Token) -> None:
        quote, word.plain = self.text[self.at], False
        self.at += 1
        while self.at < len(self.text) and (not self._next_is(quote) or self._next_is(quote * 2)):
            if quote == "'" or self._next_is(quote):
                word.text += self.text[self.at]
                self.at += 2 if self._next_is(quote) else 1
            else:
                self._character(word, escapable=None)
        self.at += 1

    def _character(self, word: Token, escapable: str | None) -> None:
        if self._next_is("`"):
            word.text += self.text[self.at + 1 : self.at + 2]
            self.at += 2
        elif self._next_is("$("):
            self._substitution(word)
        elif self._next_is("${"):
            word.text, word.unexpanded = word.text + self._skip_to("}") + "}", True
            self.at += 1
        else:
            word.unexpanded |= self._next_is("$")
            word.text += self.text[self.at]
            self.at += 1

    def _substitution(self, word: Token) -> None:
        start = self.at
        self.at = len(self.text) if self.depth > DEEPEST else self.text.index("(", start) + 1
        self.depth += 1
        word.substitutions.append(self.tokens(until_close=True))
        self.depth -= 1
        word.text, word.unexpanded = word.text + self.text[start : self.at], True


def _as_posix(words: list[Token]) -> list[Token]:
    for word in words:
        word.text = word.text.replace("\\", "/")
    if words and words[0].text.lower() in (".", "return"):
        words = words[1:]
    if words and words[0].text.startswith("$") and any("=" in word.text for word in words[:2]):
        return _assignment(words)
    name = _CMDLETS.get(words[0].text.lower()) if words else None
    return _cmdlet(name, words[1:]) if name else words


def _assignment(words: list[Token]) -> list[Token]:
    """`$env:A = 'b'` is `export A=b`, and `$out = git push` is `$(git push)`."""
    scope, _, name = words[0].text[1:].partition("=")[0].rpartition(":")
    if "=" not in words[0].text:
        words = words[1:]
    words[0].text = words[0].text.partition("=")[2]
    value = [word for word in words if word.text]
    if len(value) == 1:
        value[0].text = f"{name}={value[0].text}"
        return [Token("export"), *value] if scope.lower() == "env" else value
    captured = Token(f"{name}=$()")
    captured.substitutions.append(value)
    return [captured]


def _cmdlet(name: str, words: list[Token]) -> list[Token]:
    """A parameter that is not listed stays, so that `Get-Content -Tail 3` is no plain `cat`."""
    kept, rest = [], iter(words)
    for word in rest:
        parameter, _, value = word.text.lower().partition(":")
        if parameter in (*_COUNTS, *_IRRELEVANT):
            value = value or next(rest, Token()).text
            if parameter in _COUNTS:
                name = "head"
                kept.append(Token(f"-n{value}"))
        elif parameter in _SWITCHES:
            if "path" in parameter and value:
                word.text = word.text.partition(":")[2]
                kept.append(word)
        elif word.plain and not word.unexpanded:
            kept += map(Token, filter(None, word.text.split(",")))
        else:
            kept.append(word)
    return [Token(name), *kept]
