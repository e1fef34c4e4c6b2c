"""The tables of a store, in SQL that SQLite and PostgreSQL both accept.

`{key}` is an integer primary key, and `{clustered}` ends a table that is looked up by its primary key.
A change here is a new FORMAT_VERSION, with a migration from every released one.
"""

from kronicle_shims.hashing import seal

FIRST_FORMAT = 1  # A store has it until its first purge, so that older releases can still open it.
FORMAT_VERSION = 2  # The same tables, with events that were purged.
LAST_PURGE = "last_purge"  # In `meta`.

# `body` is the canonical JSON that was hashed. The columns before it repeat parts of it, for look-up.
CHAIN = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) {clustered};
CREATE TABLE head (seq BIGINT NOT NULL, hash TEXT NOT NULL, standing TEXT NOT NULL, seal TEXT NOT NULL);
CREATE TABLE events (
    seq {key}, event_type TEXT NOT NULL, actor_id TEXT NOT NULL, occurred_at TEXT NOT NULL, version_of TEXT,
    body TEXT NOT NULL, nonce TEXT NOT NULL, prev_hash TEXT NOT NULL, this_hash TEXT NOT NULL,
    idempotency_key TEXT);
CREATE INDEX events_by_document ON events (version_of, seq) WHERE version_of IS NOT NULL;
CREATE INDEX events_by_key ON events (idempotency_key) WHERE idempotency_key IS NOT NULL;
"""

# What `projection` derives from the events.
DERIVED = """
CREATE TABLE documents (
    doc_id TEXT PRIMARY KEY, slug TEXT NOT NULL, title TEXT NOT NULL, revision BIGINT NOT NULL,
    seq BIGINT NOT NULL, markdown_hash TEXT NOT NULL, state TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, has_lineage BIGINT NOT NULL,
    details TEXT NOT NULL, updated_at TEXT NOT NULL, seal TEXT NOT NULL) {clustered};
CREATE INDEX documents_by_slug ON documents (slug);
CREATE INDEX documents_by_path ON documents (path);
CREATE INDEX documents_by_git_dir ON documents (git_dir);
CREATE INDEX documents_by_origin ON documents (origin);
CREATE TABLE blocks (
    seq {key}, block_id TEXT NOT NULL UNIQUE, doc_id TEXT NOT NULL, revision BIGINT NOT NULL,
    ordinal BIGINT NOT NULL, kind TEXT NOT NULL, level BIGINT NOT NULL, heading_path TEXT NOT NULL,
    content TEXT NOT NULL, content_hash TEXT NOT NULL, derived_from TEXT NOT NULL, status TEXT NOT NULL,
    successor TEXT, reason TEXT, ended_seq BIGINT);
CREATE INDEX blocks_by_document ON blocks (doc_id, status);
"""

_READ = """
    actor_id TEXT NOT NULL, doc_id TEXT NOT NULL, facet TEXT NOT NULL, via TEXT NOT NULL, seq BIGINT NOT NULL,
    event_hash TEXT NOT NULL, view TEXT NOT NULL, settled TEXT NOT NULL, path TEXT NOT NULL,
    root TEXT NOT NULL, git_dir TEXT NOT NULL, origin TEXT NOT NULL, advisory BIGINT NOT NULL,
    notes TEXT NOT NULL"""

# `reads` is what each actor knows now. `read_log` is how it came to, and a second copy to mend `reads` from.
READS = f"""
CREATE TABLE actors (
    actor_id TEXT PRIMARY KEY, host TEXT NOT NULL, active_at BIGINT NOT NULL, ended BIGINT NOT NULL,
    expects TEXT NOT NULL, notes TEXT NOT NULL, digest TEXT NOT NULL, seal TEXT NOT NULL) {{clustered}};
CREATE INDEX actors_by_activity ON actors (active_at);
CREATE TABLE reads (read_id BIGINT NOT NULL, {_READ}, PRIMARY KEY (actor_id, doc_id, facet)) {{clustered}};
CREATE INDEX reads_by_document ON reads (doc_id);
CREATE INDEX reads_by_time ON reads (read_id);
CREATE TABLE read_log (read_id {{key}}, {_READ}, seal TEXT NOT NULL);
CREATE INDEX read_log_by_actor ON read_log (actor_id, read_id);
"""

PROOFS = """
CREATE TABLE checkpoints (checkpoint_id TEXT PRIMARY KEY, to_seq BIGINT NOT NULL, record TEXT NOT NULL);
"""

# Only a shared store has this. A local one keeps its decisions in files.
SHARED = """
CREATE TABLE decisions (at TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX decisions_by_time ON decisions (at);
"""

ALL = CHAIN + DERIVED + READS + PROOFS

GENESIS = "82e2f801fe92b883565ca82840049af743d916682007b0345395f067266e0382"
EMPTY_HEAD = (0, GENESIS, "", seal((0, GENESIS, "")))  # The row of `head` before the first event.
