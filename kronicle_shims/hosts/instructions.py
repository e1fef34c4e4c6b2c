"""`put --from-instructions`: tracking instruction files without saying that anybody has read them."""

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.payload import Payload, parse_payload
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.launch import launch_of
from kronicle_shims.ledger import documents, file_text, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.store.workspace import Workspace


def chain_instructions(
    workspace: Workspace, cwd: str, actor: str, stdin_payload: str | None
) -> list[Document]:
    """Those that any host would load in `cwd`, or in the payload's folder, and one that the payload names."""
    payload = _parse(stdin_payload)
    cwd = os.path.join(cwd, payload.text("cwd"))
    launches = [launch_of(host, cwd) for host in HOSTS]
    root = project_root(cwd)
    paths = dict.fromkeys(path for launch in launches for path in launch.project)
    paths |= {path: launch.everywhere(path, root) for launch in launches for path in launch.user}
    paths |= {path: paths.get(path) for path in _named(workspace, payload, cwd)}
    chained = {}
    for path, everywhere in paths.items():
        try:
            source = file_text.load(path, workspace.key)
        except Unreadable:
            continue
        document = tracked_files.track(
            workspace.local, source, actor, kind="instruction", everywhere=everywhere
        )
        chained[document.doc_id] = document
    return list(chained.values())


def _parse(text: str | None) -> Payload:
    try:
        payload = parse_payload(text) if text and text.strip() else Payload(None)
    except ValueError as error:
        raise KronicleError(f"stdin is {error}. Pass a hook's payload, or leave out --stdin-hook.") from None
    if payload.text("cwd") and not os.path.isdir(payload.text("cwd")):
        raise KronicleError("the payload's `cwd` is not a folder. Pass a hook's payload as the host sent it.")
    return payload


def _named(workspace: Workspace, payload: Payload, cwd: str) -> list[str]:
    name = payload.text("file_path") or payload.child("tool_input").text("file_path")
    path = os.path.join(cwd, name)
    if not os.path.isfile(path):
        return []
    known = documents.by_path(workspace.local, os.path.realpath(path))
    announced = payload.text("hook_event_name") == "InstructionsLoaded"
    return [path] if announced or is_instruction_file(path, known) else []
