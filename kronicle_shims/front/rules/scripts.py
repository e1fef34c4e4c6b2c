"""Package scripts and make targets are judged by their names: argv does not show what they do."""

from __future__ import annotations

from kronicle_shims.front.rules.table import names


def any_sounds_world_changing(scripts: list[str]) -> bool:
    parts = set(names("world_parts"))
    return any(not parts.isdisjoint(_parts(script)) for script in scripts)


def _parts(name: str) -> list[str]:
    """`deploy:eu`, `deploy_prod`, `deployProd` and `DBMigrate` each have two."""
    letters = "".join(letter if letter.isalpha() else " " for letter in name)
    humps = "".join(
        " " + letter if letter.isupper() and (before.islower() or after.islower()) else letter
        for before, letter, after in zip(" " + letters, letters, letters[1:] + " ", strict=False)
    )
    return f"{letters} {humps}".lower().split()
