"""A block that an older release stored with a secret in the clear is the same block once that secret is redacted."""

from collections.abc import Sequence

from kronicle_shims.secrets.masking import MARKER, differ_only_in_redaction
from kronicle_shims.text.blocks import Block


def as_redacted_in(current: Sequence[Block], old: Sequence[Block], key: bytes) -> list[Block]:
    """The `old` blocks, with the text that `current` has for them wherever only the redaction differs."""
    had, has = (dict.fromkeys(block.content for block in blocks) for blocks in (old, current))
    gone, came = [text for text in had if text not in has], [text for text in has if text not in had]
    marked = [text for text in came if MARKER in text]
    now = {
        before: after
        for before in gone
        for after in (came if MARKER in before else marked)
        if differ_only_in_redaction(before, after, key)
    }
    if not now:
        return list(old)
    blocks = [Block(**vars(block)) for block in old]
    for block in blocks:
        block.content = now.get(block.content, block.content)
        block.path = tuple(now.get(heading, heading) for heading in block.path)
    return blocks
