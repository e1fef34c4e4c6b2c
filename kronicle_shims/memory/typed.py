"""The TypedDict that results are declared with.

Before Python 3.12, pydantic derives schemas only from that of typing_extensions, which comes with it.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import TypedDict
else:
    try:
        from typing_extensions import TypedDict
    except ImportError:
        from typing import TypedDict

__all__ = ["TypedDict"]
