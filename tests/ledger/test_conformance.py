"""What the ledger asks of a store, asked of each, and through a pooler. Then what only a server can do to it."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kronicle_shims import times
from kronicle_shims.errors import (
    KronicleError,
    StoreBusy,
    StoreDamaged,
    StoreMissing,
    StoreReadOnly,
    StoreTooNew,
)
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import blocks, chain, documents, events, stored_documents
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.store import creation, schema
from kronicle_shims.store.workspace import Workspace
from tests.support import postgres
from tests.support.postgres import sql

AWKWARD = "it's 100% ? %s %(x)s \\ \\' $1 -- ; é 漢 🙂 \x01"


@pytest.fixture(scope="module")
def server():
    with postgres.running() as running:
        yield running


@pytest.fixture
def connect(tmp_path):
    """Opens a workspace on a URL, as the machine of that name."""
    opened = []

    def open_workspace(url, machine="one", **options):
        creation.create(str(tmp_path / machine))
        opened.append(Workspace(str(tmp_path / machine), url, **options))
        return opened[-1]

    yield open_workspace
    for workspace in opened:
        workspace.close()


@pytest.fixture(scope="module")
def pooled(server):
    with postgres.pooler(server) as through:
        yield through


@pytest.fixture
def shared_connection(server):
    """The URL of a new database, to which every client has one and the same connection."""
    with postgres.pooler(server, size=1) as through:
        yield through(server.new_database())


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def workspace(request, connect):
    """Each call is another connection to the same ledger."""
    url = request.getfixturevalue("server").new_database() if request.param != "sqlite" else ""
    if request.param == "pgbouncer":
        url = request.getfixturevalue("pooled")(url)
    return lambda **options: connect(url, **options)


def note(store, count=1):
    return chain.append(store, "tester", [("test.noted", {"n": n}) for n in range(count)])


def linked_events(store):
    with store.reading():
        found = list(events.select(store, "1 = 1"))
    assert [event.seq for event in found] == list(range(1, len(found) + 1))
    assert [event.prev_hash for event in found] == [schema.GENESIS, *(e.this_hash for e in found)][:-1]
    return found


def test_a_new_store_is_at_genesis(workspace):
    assert events.head(workspace().library).as_json() == {"seq": 0, "hash": schema.GENESIS}


def test_text_stays_text(workspace):
    store = workspace().library
    with store.writing():
        store.set_meta(AWKWARD, AWKWARD)
        store.execute_many("INSERT INTO meta VALUES (?, 'why? 5%')", [("many" + AWKWARD,)])
    assert (store.meta(AWKWARD), store.meta("many" + AWKWARD)) == (AWKWARD, "why? 5%")
    assert store.query("SELECT name FROM meta WHERE name LIKE 'many%' AND value <> ?", ("",)) == [
        ("many" + AWKWARD,)
    ]


def test_numbers_and_nulls_come_back_as_they_went(workspace):
    store = workspace().library
    with store.writing():
        store.execute("INSERT INTO checkpoints VALUES ('big', ?, ''), ('flag', ?, '')", (2**62, True))
    assert store.query("SELECT to_seq FROM checkpoints ORDER BY to_seq") == [(1,), (2**62,)]
    assert store.one("SELECT max(seq) FROM events") == (None,)


def test_a_write_that_fails_leaves_nothing(workspace):
    store = workspace().library
    with pytest.raises(ZeroDivisionError), store.writing():
        note(store, 3)
        raise ZeroDivisionError
    assert note(store).seq == 1


def test_a_snapshot_does_not_see_later_writes(workspace):
    reader, writer = workspace().library, workspace().library
    with reader.reading():
        assert events.head(reader).seq == 0
        note(writer)
        assert events.head(reader).seq == 0
    assert events.head(reader).seq == 1


def test_a_writer_holds_up_writers_and_no_reader(workspace):
    writer = workspace().library
    with writer.writing():
        note(writer)
        other = workspace().library
        with other.reading():
            assert events.head(other).seq == 0
        with pytest.raises(StoreBusy), other.writing(wait=0):
            pass
    assert note(other).seq == 2


def test_writers_that_race_from_the_first_use_make_one_chain(workspace):
    racers, start = [workspace() for _ in range(6)], threading.Barrier(6)

    def race(racer):
        start.wait()
        return [note(racer.library, 2).seq for _ in range(5)]

    with ThreadPoolExecutor(6) as pool:
        heads = [seq for own in pool.map(race, racers) for seq in own]
    assert sorted(heads) == list(range(2, 61, 2))
    assert len(linked_events(workspace().library)) == 60


@pytest.mark.parametrize("count", [0, 200, 450])
def test_a_stream_gives_every_row_among_other_queries(workspace, count):
    store = workspace().library
    note(store, count)
    with store.reading():
        next(events.select(store, "1 = 1"), None)
        seqs = [events.get(store, event.seq).seq for event in events.select(store, "seq > ?", (0,))]
    assert seqs == list(range(1, count + 1))


def test_a_store_opened_for_reading_takes_no_write(workspace):
    note(workspace().library)
    store = workspace(read_only=True).library
    with pytest.raises(StoreReadOnly):
        note(store)
    assert events.head(store).seq == 1


def test_versions_blocks_and_reads_follow_the_puts(workspace):
    opened = workspace()
    stored_documents.put(opened, stored_documents.Put("notes", "# A\n\nOne 100%?\n\nTwo.\n"), "ann")
    second = stored_documents.put(
        opened, stored_documents.Put("notes", "# A\n\nTwo.\n\nThree.\n", idempotency_key="k"), "bob"
    )
    assert (
        stored_documents.put(
            opened, stored_documents.Put("notes", "A retry.", idempotency_key="k"), "bob"
        ).events
        == 0
    )
    store = workspace().library
    assert documents.by_slug(store, "notes").revision == 2
    assert [row.content for row in blocks.live(store, second.document.doc_id)][1:] == ["Two.", "Three."]
    known = {actor.actor_id: reads.of_actor(store, actor) for actor in actors.live(store)}
    assert {name: [item.version.payload["revision"] for item in known[name]] for name in known} == {
        "ann": [1],
        "bob": [2],
    }


def test_a_project_finds_its_documents_under_any_of_its_urls(workspace):
    ours = workspace()
    store = ours.library
    for slug, origin in (("ours", "code.example/scm/ops/repo"), ("theirs", "code.example/ops/other")):
        stored_documents.put(
            ours, stored_documents.Put(slug, "Text.", project=Project("/a", "/a/.git", origin)), "tester"
        )
    condition = documents.of_projects([Project("/b", "/b/.git", "code.example/ops/repo")], store)
    assert [document.slug for document in documents.select(store, *condition)] == ["ours"]


def test_the_reads_of_an_actor_that_is_long_gone_are_dropped(workspace, monkeypatch):
    opened = workspace()
    stored_documents.put(opened, stored_documents.Put("notes", "One."), "ann")
    start = times.now()
    for day in range(100, 107):
        monkeypatch.setattr(times, "now", lambda day=day: start + day * times.DAY)
        stored_documents.put(opened, stored_documents.Put("notes", f"Day {day}."), "bob")
    assert [actor.actor_id for actor in actors.everyone(opened.library)] == ["bob"]


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE events SET body = body || ' '",
        "DELETE FROM events WHERE seq = 2",
        "DELETE FROM head",
        "DELETE FROM reads",
        "UPDATE documents SET markdown_hash = 'x'",
        "DROP TABLE reads",
        "DROP TABLE head",
        "DROP TABLE meta",
    ],
)
def test_a_row_edited_by_hand_is_damage(workspace, edit):
    opened = workspace()
    stored_documents.put(opened, stored_documents.Put("notes", "One."), "ann")
    opened.library.execute(edit)
    with pytest.raises(StoreDamaged):
        store = workspace().library
        events.head(store)
        reads.of_actor(store, actors.get(store, "ann"))


@pytest.mark.parametrize("also", ["", "; DROP TABLE head"])
def test_a_newer_format_is_refused_untouched(server, connect, also):
    url = server.new_database()
    note(connect(url).library)
    sql(url, f"UPDATE meta SET value = '99' WHERE name = 'format'{also}")
    before = sql(url, "SELECT count(*) FROM pg_tables")
    with pytest.raises(StoreTooNew):
        note(connect(url, "two").library)
    assert (sql(url, "SELECT count(*) FROM pg_tables"), sql(url, "SELECT seq FROM events")) == (
        before,
        [(1,)],
    )


@pytest.mark.parametrize("table", ["events", "meta"])
def test_the_tables_of_another_program_are_left_alone(server, connect, table):
    url = server.new_database()
    sql(url, f"CREATE TABLE {table} (id INT)")
    with pytest.raises(KronicleError, match="another program"):
        note(connect(url).library)
    assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [(table,)]


def test_a_database_that_cannot_hold_unicode_is_refused(server, connect):
    with pytest.raises(KronicleError, match="UTF8"):
        note(connect(server.new_database("ENCODING 'LATIN1' TEMPLATE template0")).library)


def test_an_emptied_database_is_gone_even_once_a_newcomer_has_used_it(server, connect):
    url = server.new_database()
    note(connect(url).library, 2)
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    for newcomer_writes, error in (
        (None, StoreMissing),
        (0, StoreMissing),
        (1, StoreDamaged),
        (5, StoreDamaged),
    ):
        if newcomer_writes is not None:
            note(connect(url, "newcomer").library, newcomer_writes)
        with pytest.raises(error, match="deleting"):
            note(connect(url).library)


def test_a_ledger_is_known_by_its_place_however_the_url_is_spelt(server, connect, monkeypatch):
    url, other = server.new_database(), server.new_database()
    without_database = url.rpartition("/")[0]
    for named, count in ((url, 3), (other, 1)):
        monkeypatch.setenv("PGDATABASE", named.rpartition("/")[2])
        assert note(connect(without_database).library, count).seq == count
    sql(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with pytest.raises(StoreMissing):
        note(connect(url.replace("postgresql", "postgres") + "?connect_timeout=30").library)


def test_a_confirmed_write_is_flushed_where_the_server_would_not_wait(server, connect):
    for theirs, ours in (("off", "on"), ("remote_apply", "remote_apply")):
        url = server.new_database()
        sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = {theirs}")
        store = connect(url).library
        with store.writing():
            assert store.one("SHOW synchronous_commit") == (ours,)


def test_a_standby_is_not_taken_for_the_ledger(server, connect):
    with postgres.running() as standby:
        note(connect(standby.url()).library)
        with standby.down():
            (standby.folder / "data/standby.signal").touch()
        with pytest.raises(StoreBusy, match="standby"):
            events.head(connect(standby.url()).library)
        assert events.head(connect(standby.url() + "?target_session_attrs=any").library).seq == 1
        both = server.url().replace("@", f"@127.0.0.1:{standby.port},")
        assert connect(both).library.one("SELECT pg_is_in_recovery()") == (False,)


def test_nothing_is_left_on_a_pooled_connection(shared_connection, connect):
    # PgBouncer itself sets application_name for each client.
    left = """
        SELECT name || '=' || setting FROM pg_settings WHERE name <> 'application_name'
        UNION ALL SELECT name FROM pg_prepared_statements
        UNION ALL SELECT name FROM pg_cursors UNION ALL SELECT pg_listening_channels()
        UNION ALL SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
        UNION ALL SELECT relname FROM pg_class WHERE relpersistence = 't' UNION ALL SELECT pg_backend_pid()::text"""
    before = set(sql(shared_connection, left))
    writer, reader = connect(shared_connection).library, connect(shared_connection, read_only=True).library
    for _ in range(8):  # More often than psycopg, left to itself, runs a statement before preparing it.
        note(writer, 30)
        with reader.reading():
            next(reader.stream("SELECT seq FROM events"))
    with pytest.raises(StoreReadOnly):
        reader.execute("DELETE FROM events")
    with pytest.raises(StoreDamaged), writer.writing():
        writer.execute("SELECT nothing FROM nowhere")
    assert set(sql(shared_connection, left)) == before


def test_a_pooled_connection_that_an_older_release_left_read_only_takes_writes(shared_connection, connect):
    sql(shared_connection, "SET default_transaction_read_only = on")
    assert note(connect(shared_connection).library).seq == 1


def test_a_database_that_its_owner_made_read_only_takes_no_write(server, connect):
    url = server.new_database()
    note(connect(url).library)
    sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_read_only = on")
    with pytest.raises(StoreReadOnly):
        note(connect(url).library)


def test_a_startup_option_that_a_pooler_refuses_is_named_with_its_fix(server, pooled, connect):
    with pytest.raises(StoreBusy, match=r"options.*ALTER ROLE"):
        note(connect(pooled(server.new_database()) + "&options=-csearch_path%3Dledger").library)


def test_a_dropped_database_is_gone(server, connect):
    url = server.new_database()
    note(connect(url).library)
    sql(server.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
    with pytest.raises(StoreMissing):
        note(connect(url).library)


def test_a_connection_outlives_a_restart_and_a_transaction_does_not(server, connect):
    url = server.new_database()
    idle, busy = connect(url).library, connect(url).library
    note(idle)
    with pytest.raises(StoreBusy), busy.writing():
        note(busy)
        with server.down(), pytest.raises(StoreBusy):
            events.head(connect(url).library)
    assert (note(idle).seq, note(busy).seq) == (2, 3)


def test_a_commit_that_is_not_confirmed_is_not_reported_as_done(server, connect):
    url = server.new_database()
    store = connect(url).library
    sql(
        url,
        "CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(9); RETURN NULL; END';"
        "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON events INITIALLY DEFERRED "
        "FOR EACH ROW EXECUTE FUNCTION hang_up()",
    )
    with pytest.raises(StoreBusy, match="may or may not"):
        note(store)


def test_a_write_is_not_reported_as_done_after_a_statement_failed(server, connect):
    store = connect(server.new_database()).library
    with pytest.raises(KronicleError), store.writing():
        note(store)
        with pytest.raises(KronicleError):
            store.query("SELECT 1 / 0")
    assert events.head(store).seq == 0


def test_a_server_that_never_answers_is_busy(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(StoreBusy, match="timeout"):
        note(connect(f"postgresql://127.0.0.1:{silent.getsockname()[1]}/ledger?connect_timeout=2").library)


@pytest.mark.parametrize(
    "password",
    ["hush", "hush@127.0.0.1", "hush%zz", "hush?a=hush", "hush hush", "hush%00", "hush%ff", "[hush"],
)
def test_no_error_holds_any_part_of_a_password(server, connect, password):
    in_query = (f"?password={password}", f"?pass%77ord={password}", f"?password=a&b={password}")
    for url in (server.url(password=password), *(server.url(password="") + query for query in in_query)):
        with pytest.raises(KronicleError) as raised:
            note(connect(url).library)
        assert "hush" not in str(raised.value)
        assert raised.value.__cause__ is None
