"""The part of `kronicle setup` that gives recall its embedding model."""

import os

from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.errors import StoreMissing
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.recall import semantic


def set_up_model(given: str | None, *, remove: bool, dry_run: bool) -> tuple[str | None, str]:
    """Returns the model's folder, if there is one afterwards, and a sentence on what was done."""
    if remove:
        if not dry_run:
            semantic.turn_off()
        return (
            None,
            f"Recall {'would compare' if dry_run else 'now compares'} only words. The model's files stay.",
        )
    folder = None if given is None else os.path.abspath(given)
    if dry_run:
        return (
            folder,
            f"Would use the model in {folder}."
            if folder
            else f"Would use {semantic.MODEL}, or the model that is set up.",
        )
    folder = semantic.turn_on(folder)
    try:
        with Context(os.getcwd()).open() as workspace, progress_bar("Making vectors") as progress:
            semantic.make_vectors(workspace, folder, progress)
    except StoreMissing as error:  # With no store yet, there is no text.
        if error.code != StoreMissing.code:
            raise
    return folder, f"Recall now compares meaning too, with the model in {folder}."
