"""What a purge of old versions frees, and what a purge of one text costs."""

import shutil

from kronicle_shims.ledger import events, lookup, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.bench.stores import guarded, prose
from tests.bench.timing import Run, compare, interleave, row
from tests.support.purges import SECRET
from tests.support.sandbox import KRONICLE

PURGE = [KRONICLE, "purge", "--operator", "--reason", "a benchmark"]


def run(root):
    _old_versions(guarded(root / "edits"))
    _one_text(guarded(root / "events"))


def _old_versions(project):
    text, database = prose(0, 316), project.sandbox.data / "ledger.sqlite3"
    with Workspace(str(project.sandbox.data)) as workspace, workspace.local.writing():
        for number in range(501):
            path = project.write("big.md", f"{text}This is edit {number}.\n")
            lookup.record("agent-a", [lookup.open_document(workspace, str(path), "")], via="read")
    before = database.stat().st_size / 1e6
    project.run([*PURGE, "--before", "now"]).ok()
    after = database.stat().st_size / 1e6
    work = f"The store after 500 edits of a {len(text) // 1000} KB file, and `purge --before now`"
    row(work, f"{after:.1f} MB", f"before it: {before:.1f} MB", after / before, 10 / 78)


def _one_text(project):
    sandbox, saved = project.sandbox, project.sandbox.root / "saved"
    with Workspace(str(sandbox.data)) as workspace, workspace.local.writing():
        number = 0
        while events.head(workspace.local).seq < 100_000:
            text = prose(number) + ("" if number % 100 else f"Use {SECRET}.\n")
            stored_documents.put(workspace, stored_documents.Put(f"doc-{number}", text), "writer")
            number += 1
    shutil.copytree(sandbox.data, saved)

    def restore():
        shutil.copytree(saved, sandbox.data, dirs_exist_ok=True)

    leak = project.write("../leak", SECRET)
    purge = Run([*PURGE, "--text-from", leak], sandbox.env, project.path, before=restore)
    verify = Run([KRONICLE, "verify-chain"], sandbox.env, project.path, before=restore)
    interleave(purge, verify, rounds=3, warm_up=0)
    work = "Purging one text from 100,000 events"
    compare(work, purge, "verify-chain", verify, 2)
    peak = purge.peak_mib() * 2**20 / 1e6
    row(f"{work}, peak memory", f"{peak:.0f} MB", "200 MB", peak / 200, 1)
