"""Cuts a POSIX shell line into words and operators. Nothing is expanded or run, and no text is an error."""

from __future__ import annotations

_OPERATORS = ("<<<", "<<-", "&>>", "&&", "||", "|&", "<<", ">>", ">&", "<&", "&>", ">|", "<>", *";&|()<>\n")
_BLANKS = " \t\r"
_ENDS_WORD = _BLANKS + ";&|()<>\n"
_RUN = 512
DEEPEST = 40  # Of substitutions within substitutions.


class Token:
    """A word, or an operator such as `&&` or `2>`."""

    __slots__ = ("document", "is_operator", "plain", "substitutions", "text", "unexpanded")

    def __init__(self, text: str = "", is_operator: bool = False) -> None:
        self.text = text
        self.is_operator = is_operator
        self.plain = True  # Nothing in it was quoted.
        self.unexpanded = False
        self.substitutions: list[list[Token]] = []  # The commands in its `$(...)` and backticks.
        self.document = ""  # The here-document that it is the delimiter of.


def tokenize(line: str) -> list[Token]:
    return Scanner(line, depth=0).tokens()


class Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth

    def tokens(self, until_close: bool = False) -> list[Token]:
        tokens: list[Token] = []
        documents: list[tuple[Token, bool]] = []
        open_brackets = 0
        while (token := self._token()) is not None:
            last = tokens[-1] if tokens else token
            if last.is_operator and last.text.lstrip("0123456789") in ("<<", "<<-") and not token.is_operator:
                documents.append((token, last.text.endswith("-")))
            elif token.is_operator and token.text == "\n":
                while documents:
                    self._read_document(*documents.pop(0))
            elif token.is_operator and token.text in "()":
                open_brackets += 1 if token.text == "(" else -1
                if until_close and open_brackets < 0:
                    break
            tokens.append(token)
        return tokens

    def _next_is(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def _skip_to(self, end: str) -> str:
        """Moves to the next `end`, and returns what was before it."""
        start, found = self.at, self.text.find(end, self.at)
        self.at = found if found >= 0 else len(self.text)
        return self.text[start : self.at]

    def _token(self) -> Token | None:
        while self._next_is(*_BLANKS, "\\\n"):
            self.at += 2 if self._next_is("\\") else 1
        if self._next_is("#"):
            self._skip_to("\n")
        if self.at >= len(self.text):
            return None
        if not self._next_is("<(", ">(") and (operator := self._operator()):
            return Token(operator, is_operator=True)
        word = self._word()
        if word.plain and word.text.isdigit() and self._next_is("<", ">"):
            return Token(word.text + self._operator(), is_operator=True)
        return word

    def _operator(self) -> str:
        operator = next((text for text in _OPERATORS if self._next_is(text)), "")
        self.at += len(operator)
        return operator

    def _word(self) -> Token:
        word, is_pattern = Token(), False
        if self._next_is("<(", ">("):
            self._substitution(word)
        while self.at < len(self.text) and self.text[self.at] not in _ENDS_WORD:
            if self._next_is("'"):
                self.at += 1
                word.text, word.plain = word.text + self._skip_to("'"), False
                self.at += 1
            elif self._next_is('"'):
                self.at += 1
                self._quoted(word, '"')
            else:
                is_pattern |= self._next_is("*", "?", "[", "{")
                self._character(word, escapable=None)
        word.unexpanded |= is_pattern and word.text not in ("[", "[[", "{", "{}")
        return word

    def _quoted(self, word: Token, end: str | None) -> None:
        word.plain = False
        while self.at < len(self.text) and self.text[self.at] != end:
            # A whole program may stand between quotes, and letter by letter that would be felt.
            run = self.text[self.at : self.at + _RUN]
            for special in '$`"\\':
                run = run.partition(special)[0]
            word.text += run
            self.at += len(run)
            if not run:
                self._character(word, escapable="$`\\\n" + (end or ""))
        self.at += 1

    def _character(self, word: Token, escapable: str | None) -> None:
        character, following = self.text[self.at], self.text[self.at + 1 : self.at + 2]
        if character == "\\" and following and (escapable is None or following in escapable):
            word.text, word.plain = word.text + following.strip("\n"), False
            self.at += 2
        elif self._next_is("$(", "`"):
            self._substitution(word)
        elif self._next_is("$'") and escapable is None:
            self._dollar_quoted(word)
        else:
            word.unexpanded |= character == "$"
            word.text += character
            self.at += 1

    def _dollar_quoted(self, word: Token) -> None:
        start = self.at = self.at + 2
        while self.at < len(self.text) and not self._next_is("'"):
            self.at += 2 if self._next_is("\\") else 1
        body = self.text[start : self.at]
        word.text, word.plain, word.unexpanded = word.text + body, False, word.unexpanded or "\\" in body
        self.at += 1

    def _substitution(self, word: Token) -> None:
        start = self.at
        if self.depth > DEEPEST:
            self.at = len(self.text)
        elif self._next_is("`"):
            self.at += 1
            word.substitutions.append(Scanner(self._skip_to("`"), self.depth + 1).tokens())
            self.at += 1
        elif self._next_is("$(("):  # Arithmetic, in which `<<` is no here-document.
            self._skip_to("))")
            self.at += 2
        else:
            self.at += 2
            self.depth += 1
            word.substitutions.append(self.tokens(until_close=True))
            self.depth -= 1
        word.text += self.text[start : self.at]
        word.unexpanded = True

    def _read_document(self, delimiter: Token, strips_tabs: bool) -> None:
        lines = []
        while self.at < len(self.text):
            line = self._skip_to("\n")
            self.at += 1
            if (line.lstrip("\t") if strips_tabs else line).rstrip("\r") == delimiter.text:
                break
            lines.append(line)
        delimiter.document = "\n".join(lines)
        if delimiter.plain:  # The shell runs the substitutions in such a body.
            body = Token()
            Scanner(delimiter.document, self.depth + 1)._quoted(body, end=None)
            delimiter.document = body.text
            delimiter.substitutions += body.substitutions
