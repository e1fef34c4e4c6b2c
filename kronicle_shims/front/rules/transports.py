"""Where a general transport such as curl, scp or psql connects to, and whether what it carries only reads."""

from __future__ import annotations

from kronicle_shims.front.rules.table import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kronicle_shims.front.rules.verbs import Reading

_SOCKET = "localhost"  # What stands for a socket file.


def stays_on_loopback(reading: Reading, env: Mapping[str, str]) -> bool:
    verb, kind = reading.verb, reading.verb.text("operands")
    if kind == "copy":
        return not _copies_far(reading)
    hosts = reading.values("hosts")
    if kind == "database":
        hosts += [host for name in (*reading.operands, *reading.values("databases")) for host in _hosts(name)]
        variables = [name[1:] for name in verb.words("hosts") if name.startswith("$")]
        hosts = hosts or [env[name] for name in variables if env.get(name)] or [_SOCKET]
        hosts = [host for listed in hosts for host in listed.split(",")]
    elif kind in ("host", "url"):
        hosts += reading.operands[:1]
    elif kind == "urls":  # A number is the value of a flag that the rules lack.
        hosts += [word for word in reading.operands if not word.isdecimal()]
    return bool(hosts) and all(map(is_loopback, hosts))


def is_loopback(address: str) -> bool:
    """For a host's name or a URL. A name that the line does not spell out is not."""
    if address.startswith("/") or address[:2].rstrip("123456789") == ":":  # A folder of sockets, or a port.
        return True
    scheme, separator, rest = address.partition("://")
    host = (rest if separator else address).partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
    if separator and (scheme == "file" or not host):
        return "host=" not in rest or is_loopback(rest.partition("host=")[2].partition("&")[0])
    if host == "::1" or host.startswith("[::1]"):
        return True
    host = host.partition(":")[0].removesuffix(".")
    is_numbered = host.startswith("127.") and host.replace(".", "").isdecimal()
    return is_numbered or host in ("localhost", "0.0.0.0") or host.endswith(".localhost")


def sends_only_queries(reading: Reading) -> bool:
    """Whether the line spells out all that is sent, and none of it writes."""
    if reading.values("statement_files"):
        return False
    if statements := reading.operands if reading.verb.text("operands") == "sql" else reading.values("sql"):
        return all(map(_sql_reads, statements))
    fields = [value.partition("=") for value in reading.values("graphql")]
    queries = [query for name, _, query in fields if name == "query"]
    return bool(queries) and all(map(_graphql_reads, queries))


def _hosts(database: str) -> list[str]:
    """A database is given by its name, a URL, or settings such as `host=db dbname=shop`."""
    if "://" in database or database.startswith(("$", "`")):
        return [database]
    settings = (setting.partition("=") for setting in database.split())
    return [value for name, _, value in settings if name in ("host", "hostaddr", "service")]


def _copies_far(reading: Reading) -> bool:
    """The destination is the last operand, but that may be the value of a flag that the rules lack."""
    operands = reading.operands
    written = operands[max(reading.last_sure, 1) :]
    is_hidden = any(word.startswith(("$", "`")) for word in written) and not any(map(_is_far, operands))
    return is_hidden or any(map(_is_far, written))


def _is_far(place: str) -> bool:
    """`host:path` or a URL, but not `C:/path` or `./a:b`."""
    host, colon, _ = place.partition(":")
    is_drive = len(host) == 1 and place[2:3] in ("/", "\\")
    return bool(colon) and "/" not in host and not is_drive and not is_loopback(place)


def _sql_reads(text: str) -> bool:
    # Every other piece between quotes is a string.
    statements = [part.strip() for part in " ".join(text.lower().split("'")[::2]).split(";") if part.strip()]
    return all(
        statement.startswith(tuple(names("sql_reading_starts")))
        and names("sql_writing_words").isdisjoint(_words(statement.removeprefix("show create")))
        for statement in statements
    )


def _graphql_reads(text: str) -> bool:
    return text.lstrip().startswith(("query", "{", "fragment")) and "mutation" not in _words(text)


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalnum() or letter == "_" else " " for letter in text).split()
