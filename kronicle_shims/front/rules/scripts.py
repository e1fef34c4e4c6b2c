"""Scripts and make targets are judged by their names: argv does not show what they do."""

from __future__ import annotations

from kronicle_shims.front.rules.table import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def is_world_target(name: str) -> bool:
    """For a package script or a make target. Here `test-deploy` may well be a deployment, to a test site."""
    return any_in(parts(name), "world_parts") or sounds_world_changing(name)


def sounds_world_changing(name: str) -> bool:
    """`push-image` and `sync:prod` do. `test_deploy`, `pre-push` and `release-notes` do not."""
    words = parts(name)
    is_harmless = any_in(words[:1], "harmless_starts") or any_in(words, "harmless_parts")
    if is_harmless and "and" not in words:
        return False
    is_far_write = any_in(words, "far_parts") and any_in(words, "writing_verbs")
    return is_far_write or any_in(words, "world_parts", "likely_parts") or name in names("world_names")


def any_in(words: Iterable[str], *lists: str) -> bool:
    return any(not names(key).isdisjoint(words) for key in lists)


def parts(name: str) -> list[str]:
    """`deploy:eu`, `deploy_prod`, `deployProd` and `DBMigrate` each have two. `k8s` and `deploy2` have one."""
    letters = "".join(letter if letter.isalnum() else " " for letter in name)
    humps = "".join(
        " " + letter if letter.isupper() and (before.islower() or after.islower()) else letter
        for before, letter, after in zip(" " + letters, letters, letters[1:] + " ", strict=False)
    )
    return [piece for word in humps.lower().split() for piece in _without_numbers(word)]


def _without_numbers(word: str) -> list[str]:
    if word.isalpha() or word in names("far_parts"):
        return [word]
    return "".join(letter if letter.isalpha() else " " for letter in word).split()
