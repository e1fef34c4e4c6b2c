"""Makes text safe to print: nothing in it can move the cursor, reorder a line or hide."""

from kronicle_shims.secrets.masking import mask

# Python counts these as printable, yet they draw nothing: fillers and the blank Braille cell.
_BLANK_GLYPHS = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0")
# They choose between the text and emoji form of a symbol, and are invisible after anything else.
_EMOJI_SELECTORS = "\ufe0e\ufe0f"


def safe(text: str) -> str:
    """Users' text on its way to a terminal or a model."""
    return escape_controls(mask(text))


def escape_controls(text: str) -> str:
    """Shows control, bidirectional and invisible characters as `\\x1b` or `\\u202e`. Keeps LF and tab."""
    characters = set(text)
    table = {ord(character): _escape(character) for character in characters if _is_hidden(character)}
    text = text.translate(table) if table else text
    for selector in characters.intersection(_EMOJI_SELECTORS):
        parts = text.split(selector)
        ends = (part + (_escape(selector) if part[-1:].isascii() else selector) for part in parts[:-1])
        text = "".join(ends) + parts[-1]
    return text


def _is_hidden(character: str) -> bool:
    if character in "\n\t":
        return False
    is_selector = "\ufe00" <= character <= "\ufe0d" or "\U000e0100" <= character <= "\U000e01ef"
    return is_selector or character in _BLANK_GLYPHS or not character.isprintable()


def _escape(character: str) -> str:
    code = ord(character)
    if code < 0x100:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"


def size(number: int) -> str:
    """Of so many bytes."""
    return f"{number / 1e6:,.1f} MB" if number >= 1e6 else f"{number / 1e3:,.0f} KB"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
