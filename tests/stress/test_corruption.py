import collections
import random
import shutil

import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import stored_documents
from kronicle_shims.ledger.integrity.repair import Repair
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.store.workspace import Workspace
from tests.support.database import connect, sql
from tests.support.ledgers import read, with_stale_and_fresh_readers
from tests.support.programs import stress_count

TABLES = ("events", "head", "documents", "blocks", "actors", "reads", "read_log", "meta")


def flip_a_byte(sandbox, chance):
    path = sandbox.data / "ledger.sqlite3"
    data = bytearray(path.read_bytes())
    # Most of a small database is empty space, so a page is chosen first, then a byte in use or beside one.
    page = chance.randrange(len(data) // 4096) * 4096
    used = [place for place in range(page, page + 4096) if any(data[place : place + 3])]
    data[chance.choice(used or [page])] ^= chance.choice([0xFF, 1 << chance.randrange(8)])
    path.write_bytes(data)


def truncate(sandbox, chance):
    path = sandbox.data / "ledger.sqlite3"
    size = chance.randrange(path.stat().st_size)
    path.write_bytes(path.read_bytes()[: chance.choice([size, size - size % 4096])])


def any_row(sandbox, chance):
    """A table, its columns, a row, and a condition that finds the row."""
    table = chance.choice(TABLES)
    columns = [row[1] for row in sql(sandbox, f"PRAGMA table_info({table})")]
    row = chance.choice(sql(sandbox, f"SELECT * FROM {table}"))
    return table, columns, row, " AND ".join(f"{column} IS ?" for column in columns)


def edit_a_row(sandbox, chance):
    table, columns, row, where = any_row(sandbox, chance)
    column, old = chance.choice(list(zip(columns, row, strict=True)))
    others = [value for (value,) in sql(sandbox, f"SELECT {column} FROM {table}") if value != old]
    new = chance.choice([*others[:3], *([old + 1, 0, 99] if isinstance(old, int) else ["", f"{old}x"])])
    sql(sandbox, f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {where}", new, *row)


def delete_a_row(sandbox, chance):
    table, _, row, where = any_row(sandbox, chance)
    sql(sandbox, f"DELETE FROM {table} WHERE {where}", *row)


def remove_the_tail(sandbox, chance):
    sql(sandbox, "DELETE FROM events WHERE seq > (SELECT max(seq) FROM events) - ?", chance.randint(1, 12))


def spoil_the_wal(sandbox, chance):
    """As a killed writer leaves it, with a commit that is nowhere else; then cut short, or with a byte changed."""
    with connect(sandbox) as holder:
        holder.execute("SELECT * FROM head").fetchall()
        with Workspace(str(sandbox.data)) as workspace:
            stored_documents.put(workspace, stored_documents.Put("plan", "Use prod-c.\n"), "agent-b")
        left = {path: path.read_bytes() for path in sandbox.data.glob("ledger.sqlite3*")}
    wal = bytearray(left[sandbox.data / "ledger.sqlite3-wal"])
    place = chance.randrange(len(wal))
    wal[place] ^= 0xFF
    left[sandbox.data / "ledger.sqlite3-wal"] = chance.choice([wal, wal[:place]])
    for path, data in left.items():
        path.write_bytes(data)


KINDS = (*[flip_a_byte] * 4, edit_a_row, edit_a_row, delete_a_row, truncate, remove_the_tail, spoil_the_wal)


def rebuilt(data_dir):
    for outcome, operator in (("rebuilt", ""), ("rebuilt with a loss", "user:tester")):
        try:
            Repair(data_dir, operator).local()
        except KronicleError:
            continue
        with Workspace(data_dir) as workspace:
            assert verify_chain(workspace).problems() == []
        return outcome
    return "needs a backup"


@pytest.mark.stress
def test_no_single_corruption_nor_the_rebuild_after_it_lets_a_stale_actor_through(project):
    """agent-a is behind on a file, and agent-c on a stored document."""
    sandbox, tally = project.sandbox, collections.Counter()
    with_stale_and_fresh_readers(project)
    with Workspace(str(sandbox.data)) as workspace:
        stored_documents.put(workspace, stored_documents.Put("plan", "Use prod-a.\n"), "agent-b")
        read(workspace, "agent-c", "plan")
        stored_documents.put(workspace, stored_documents.Put("plan", "Use prod-b.\n"), "agent-b")
    whole = shutil.copytree(sandbox.data, sandbox.root / "whole")

    def require_refusal(actor, case):
        verdict = project.pulse("--json", KRONICLE_ACTOR=actor)
        assert verdict.exit_code == 77, (case, verdict)
        return verdict.json["reason"]

    for case in range(stress_count(30, 1000)):
        shutil.rmtree(sandbox.data)
        shutil.copytree(whole, sandbox.data)
        chance = random.Random(case)
        corrupt, actor = KINDS[case % len(KINDS)], chance.choice(["agent-a", "agent-c"])
        corrupt(sandbox, chance)
        tally[corrupt.__name__, require_refusal(actor, case)] += 1
        outcome = rebuilt(str(sandbox.data))
        tally[corrupt.__name__, outcome] += 1
        assert corrupt is not remove_the_tail or outcome == "rebuilt with a loss", case
        if outcome == "rebuilt" or (outcome == "rebuilt with a loss" and actor == "agent-a"):
            require_refusal(actor, case)  # A stored version that is lost is nobody's to read.
    print(
        "", *(f"{kind}, {outcome}: {number}" for (kind, outcome), number in sorted(tally.items())), sep="\n"
    )
