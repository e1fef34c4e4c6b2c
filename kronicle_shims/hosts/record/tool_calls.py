"""The documents that a tool call showed, loaded, edited or deleted."""

import os

from kronicle_shims.front.payload import Envelope
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.hosts.activity import Activity, LinesShown
from kronicle_shims.hosts.loading.nested import loaded_on_the_way
from kronicle_shims.hosts.record import shell_reads
from kronicle_shims.hosts.record.documents import is_document
from kronicle_shims.hosts.record.recorder import (
    Recorder,
    of_deletion,
    of_edit,
    of_loaded,
    of_nested,
    of_printing,
    of_shown,
)
from kronicle_shims.text.blocks import is_markdown


def gather(recorder: Recorder, event: Envelope, activity: Activity, commands: list[SimpleCommand]) -> None:
    def matters(path: str) -> bool:
        try:
            return is_document(recorder.workspace.local, path, event.cwd)
        except (OSError, ValueError):
            return is_markdown(os.path.basename(path))

    opened = [item.path for item in activity.shown if item.path]
    for path in (*activity.loaded, *loaded_on_the_way(event.host, event.cwd, opened)):
        if activity.reloaded:
            recorder.add(path, of_loaded, "loaded")
        else:
            recorder.add(path, of_nested)
    for edit in activity.edited:
        if matters(edit.path):
            recorder.add(edit.path, of_edit, edit)
    for path in filter(matters, activity.deleted):
        recorder.add(path, of_deletion)
    for item in _shown(activity, commands):
        if matters(item.path):
            recorder.add(item.path, of_shown, item, "shell" if event.command else "read tool")


def gather_before_printing(recorder: Recorder, event: Envelope, commands: list[SimpleCommand]) -> None:
    for path in {shown.path for command in commands for shown in shell_reads.shown_by(command, None)}:
        if is_document(recorder.workspace.local, path, event.cwd):
            recorder.add(path, of_printing)


def at_stake(activity: Activity, commands: list[SimpleCommand]) -> list[str]:
    paths = [item.path for item in _shown(activity, commands)] + [edit.path for edit in activity.edited]
    return [*activity.loaded, *(path for path in paths if is_markdown(os.path.basename(path)))]


def _shown(activity: Activity, commands: list[SimpleCommand]) -> list[LinesShown]:
    printed = [shown for command in commands for shown in shell_reads.shown_by(command, activity.output)]
    found = (*activity.shown, *printed, *shell_reads.shown_by_patterns(activity))
    return [item._replace(first=max(item.first, 1)) for item in found]
