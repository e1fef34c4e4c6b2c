"""Turning the embedding model on and off, and doing without it. Only turning it on may use the network."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from kronicle_shims.errors import KronicleError, how_to_install
from kronicle_shims.front import locations
from kronicle_shims.memory.recall.fusion import Nearness
from kronicle_shims.memory.recall.search import Candidate, Search
from kronicle_shims.store.workspace import Workspace

MODEL = "Xenova/all-MiniLM-L6-v2"
_KEY = "semantic_model"  # In the user's config, where neither a repository nor a sandbox can set it.
_FIX = "Run `kronicle setup --semantic`."


def model_folder() -> str | None:
    return locations.read_config().get(_KEY)


def measure(
    workspace: Workspace, wanted: Search, known: Sequence[Candidate], more: int, warnings: list[str]
) -> Nearness | None:
    """None if there is no model. One that was set up and does not work is warned of, and stops no recall."""
    try:
        if not (folder := model_folder()):
            return None
        with _extra():
            from kronicle_shims.memory.recall import embedding, nearness
        found = nearness.measure(workspace, embedding.load(folder), wanted, known, more)
    except KronicleError as error:
        warnings.append(f"only words were compared: {error} {_FIX}")
        return None
    if found.unmade:
        warnings.append(
            f"texts that were compared only by words, having no vector yet: {found.unmade:,}. {_FIX}"
        )
    return found


def _fetch(*names: str) -> str:
    """Into Hugging Face's own cache. Returns the folder of the first."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with _extra():
        from huggingface_hub import hf_hub_download
    try:
        paths = [hf_hub_download(MODEL, name) for name in names]
    except Exception as error:  # Those of its HTTP library come through as they are.
        raise KronicleError(
            f"cannot fetch {MODEL}: {' '.join(str(error).split())[:200].rstrip('.')}. "
            "Try again, or name a folder that holds it with --model.",
            code="io",
        ) from None
    return os.path.dirname(str(paths[0]))


def turn_on(folder: str | None) -> str:
    """With no `folder`, a model that was set up stays if it still works, and otherwise ours is fetched."""
    with _extra():
        from kronicle_shims.memory.recall import embedding
    if folder is None and (known := model_folder()):
        with suppress(KronicleError):
            embedding.load(known)
            return known
    folder = folder or _fetch(embedding.TOKENIZER, embedding.WEIGHTS[0])
    embedding.load(folder)
    locations.update_config(**{_KEY: folder})
    return folder


def turn_off() -> None:
    locations.update_config(**{_KEY: None})


def make_vectors(workspace: Workspace, folder: str, progress: Callable[[int, int], None]) -> None:
    from kronicle_shims.memory.recall import embedding, nearness

    nearness.make_vectors(workspace, embedding.load(folder), progress)


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise KronicleError(
            f"the model needs the semantic extra ({error}). To get it, {how_to_install('semantic')}."
        ) from None
