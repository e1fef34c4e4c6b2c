"""Bytes to text. Nothing is replaced by a stand-in, so bytes that read differently stay different."""

# UTF-32 first: its little-endian mark begins with UTF-16's.
_WIDE_MARKS = (
    (b"\xff\xfe\0\0", "utf-32-le"),
    (b"\0\0\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)
_UTF8_MARK = b"\xef\xbb\xbf"
_CONTROLS = bytes(code for code in range(32) if code not in b"\a\b\t\n\v\f\r\x1b")
_ASCII = bytes(range(128))


class NotText(ValueError):
    """The bytes are binary."""


def decode(data: bytes) -> str:
    """The text of a file, without its encoding mark and with LF line endings."""
    wide = _wide_encoding(data)
    text = data.decode(wide, "backslashreplace") if wide else _decode_narrow(data)
    if "\0" in text:
        raise NotText("it holds NUL bytes")
    return normalise(text)


def normalise(text: str) -> str:
    """Drops the encoding mark, and turns CRLF and CR into LF."""
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def misread_lines(data: bytes) -> list[str] | None:
    """Each line of `decode(data)`, as `legible` to a program that takes it for UTF-8. None if it is that."""
    if wide := _wide_encoding(data):
        lines = [line.encode(wide).decode(errors="replace") for line in decode(data).split("\n")]
        return [legible(normalise(line)) for line in lines]
    text = data.decode(errors="replace")
    return legible(normalise(text)).split("\n") if text.encode() != data else None


def legible(text: str) -> str:
    """Without what a failed decoding leaves, which differs from one program to the next."""
    return text.replace("\ufffd", "").replace("\0", "")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" not in data or len(data) % 2:
        return None
    return next((name for name in ("utf-16-le", "utf-16-be") if _is_evidently(data, name)), None)


def _is_evidently(data: bytes, utf16: str) -> bool:
    """Without a mark, UTF-16 shows in its ASCII: many characters, each with a zero on the same side."""
    try:
        text = data.decode(utf16)
    except UnicodeDecodeError:
        return False
    plain = text.encode("ascii", "ignore")
    # One stray NUL in a short 8-bit file also decodes, to CJK with a single ASCII character.
    enough = len(plain) == len(text) or len(plain) >= max(3, len(text) / 8)
    return enough and not _count(plain, _CONTROLS)


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        pass
    if _count(data, _CONTROLS) > 1 + len(data) // 50:
        raise NotText("it holds control bytes and is not UTF-8")
    strays = len(data) - len(data.decode(errors="ignore").encode())
    mostly_utf8 = data.startswith(_UTF8_MARK) or 2 * strays <= len(data) - _count(data, _ASCII)
    escaped = data.decode("utf-8" if mostly_utf8 else "ascii", "surrogateescape")
    return escaped.translate({0xDC00 + byte: _windows_1252(byte) for byte in range(128, 256)})


def _windows_1252(byte: int) -> str:
    # Windows maps the five undefined bytes to the control characters of the same number.
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)


def _count(data: bytes, wanted: bytes) -> int:
    return len(data) - len(data.translate(None, wanted))
