"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # How much is done, and of how much; 0 if that is not known.


def silent(done: int, total: int) -> None:
    pass
