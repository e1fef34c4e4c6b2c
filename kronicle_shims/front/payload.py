"""A hook's JSON, and its envelope. Hosts change their payloads, so a field of the wrong type counts as absent."""

from __future__ import annotations

import os

from kronicle_shims.files import native
from kronicle_shims.front import hosts, jsonlite
from kronicle_shims.front.hosts import MCP, UNNAMED_SERVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

START, END, BEFORE_TOOL, AFTER_TOOL, LOADED = "start", "end", "before-tool", "after-tool", "loaded"
PERMISSION = "permission"  # The host is about to ask its user.
# A host's `fields` replace these.
_USUAL_FIELDS = {
    "event": ["hook_event_name"],
    "session": ["session_id"],
    "tool": ["tool_name"],
    "input": ["tool_input"],
    "file": ["file_path"],
    "output": ["tool_response", "toolResult", "tool_result", "tool_output", "output", "error"],
    **{name: [] for name in ("agent", "parent", "roots", "shell_folder", "patch")},
}
# Where one host or another keeps the text in a tool's result.
_TEXT_FIELDS = (
    *("stdout", "output", "llmContent", "textResultForLlm", "text_result_for_llm"),
    *("file", "content", "text", "result"),
)


class Payload:
    __slots__ = ("_fields",)

    def __init__(self, value: object) -> None:
        self._fields: dict[str, object] = value if isinstance(value, dict) else {}

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def maybe_text(self, *keys: str) -> str | None:
        """The first of these fields that is a string, even an empty one."""
        return next((_clean(value) for key in keys if isinstance(value := self._fields.get(key), str)), None)

    def text(self, *keys: str) -> str:
        """The first of these fields that is a string with something in it."""
        return next((value for key in keys if (value := self.maybe_text(key))), "")

    def output(self, *keys: str) -> str | None:
        """The text of a tool's result, be that a string, an object or a list of parts. None if it has none."""
        return _first_text([self._fields.get(key) for key in keys])

    def strings(self, *keys: str) -> list[str]:
        """All that these fields hold, at any depth. With no keys, all fields."""
        return _strings_in([self._fields.get(key) for key in keys or self._fields])

    def has_only(self, *keys: str) -> bool:
        return all(key in keys for key in self._fields)

    def holds(self, key: str, text: str) -> bool:
        """At any depth."""
        return text in repr(self._fields.get(key))

    def digest(self) -> str:
        """Tells one event from another, and costs no import."""
        return f"{int.from_bytes(repr(self._fields).encode()) % (2**64 - 59):x}"

    def number(self, key: str) -> int | None:
        value = self._fields.get(key)
        return value if type(value) is int else None

    def flag(self, key: str) -> bool:
        return self._fields.get(key) is True

    def items(self, key: str) -> list[object]:
        value = self._fields.get(key)
        return value if isinstance(value, list) else []

    def texts(self, key: str) -> list[str]:
        return [_clean(item) for item in self.items(key) if isinstance(item, str)]

    def children(self, key: str) -> list[Payload]:
        return [Payload(item) for item in self.items(key)]

    def child(self, *keys: str) -> Payload:
        """An object. Cursor and Copilot send some of them as a string of JSON."""
        value = next((self._fields[key] for key in keys if key in self._fields), None)
        if isinstance(value, str) and value.startswith("{"):
            try:
                value = jsonlite.loads(value)
            except ValueError:
                pass
        return Payload(value)


class Envelope:
    """Who did what and where, in the same words for every host. `name` is the host's own for the event."""

    def __init__(self, host: str, name: str, spec: dict[str, Any], payload: Payload) -> None:
        self.host, self.name, self.payload = host, name, payload
        self.facts = facts = hosts.facts(host)
        self._fields = fields = fields_of(host)
        self.is_team = False  # It came through a command that `setup --team` wrote.
        self.kind: str = spec["kind"]
        self.can_inform: bool = spec.get("informs", False)
        self.nothing: str = facts.get("nothing", "")  # What the host expects when there is nothing to say.

        session, agent = payload.text(*fields["session"]), payload.text(*fields["agent"])
        if agent and facts.get("agent_id_is_local"):
            agent = session and f"{session}/{agent}"
        self.session = agent or session
        parent = payload.text(*fields["parent"]) or session
        self.parent = "" if parent == self.session else parent  # The session that started a sub-agent.

        # An event that stands for one tool has that tool's input at its top.
        self.tool = _folded(facts, spec.get("tool") or payload.text(*fields["tool"]))
        self.given = payload if "tool" in spec else payload.child(*fields["input"])
        server, name = _mcp_names(facts["mcp"], payload, payload.text(*fields["tool"]), "of_mcp" in spec)
        self.mcp_tool = name and f"{MCP}{server}/{name}"
        self.calls_mcp = "kronicle" in server.lower() or server == UNNAMED_SERVER  # It may be our own server.
        shell = facts["shells"].get(self.tool)
        self.is_shell = shell is not None
        self.in_powershell = shell == "powershell" or (shell == "system" and os.name == "nt")
        self.command = self.given.text("command") if shell else ""

        root, *others = [root for key in fields["roots"] for root in payload.texts(key)] or [""]
        cwd, step = payload.text("cwd"), self.given.text(*fields["shell_folder"]) if shell else ""
        # Without one: the project that the host names to its hooks, or else the folder that it ran them in.
        self.cwd = os.path.abspath(native(cwd or root or os.environ.get(f"{host.upper()}_PROJECT_DIR", "")))
        self.cwd, self.has_cwd = self.path(step), bool(cwd or step)
        self.other_roots = list(map(self.path, others))  # Further projects that are open in the same window.
        named = self.given.text(*fields["file"])
        self.file = named and self.path(named)

    @property
    def patch(self) -> str:
        """Given to `apply_patch`, which is a tool or a command in the shell."""
        if not (self._fields["patch"] and (self.tool == "apply_patch" or "apply_patch" in self.command)):
            return ""
        return self.given.text(*self._fields["patch"]) or self.payload.text(*self._fields["input"])

    @property
    def cap(self) -> int:
        """How long an output may be and still reach the model whole. 0 if it goes to a script of the model's."""
        is_scripted = any(_meets(sign, self.payload) for sign in self.facts.get("runs_scripts", ()))
        return 0 if is_scripted else hosts.cap(self.host)

    def output(self) -> str | None:
        return self.payload.output(*self._fields["output"])

    def all_output(self) -> str:
        """Every text in the tool's result, which may be more than the model got."""
        return "\n".join(self.payload.strings(*self._fields["output"]))

    def inputs(self) -> list[str]:
        return [self.command] if self.is_shell else self.given.strings()

    def patched(self) -> list[tuple[str, str, str]]:
        """The action, the file and the lines of each part of the patch."""
        parts = []
        for section in self.patch.replace("\n*** End of File", "").split("\n*** ")[1:]:
            header, _, lines = section.partition("\n")
            action, is_file, name = header.partition(" File: ")
            if is_file:
                parts.append((action, self.path(name.strip()), lines))
        return parts

    def files(self) -> list[str]:
        """Those that the tool names, whatever it did with them."""
        return ([self.file] if self.file else []) + [path for _, path, _ in self.patched()]

    def has_other_files(self) -> bool:
        """Whether the payload may tell of files besides those."""
        return any(_meets(sign, self.payload, self.tool) for sign in self.facts.get("other_files", ()))

    def mentions(self, words: Sequence[str]) -> bool:
        line = self.command.lower()
        return any(word.lower() in line for word in words)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, native(name)))


def fields_of(host: str) -> dict[str, list[str]]:
    return {**_USUAL_FIELDS, **hosts.facts(host)["fields"]}


def envelope_of(host: str, payload: Payload) -> Envelope | None:
    """None for an event that means nothing here. Some hosts also run the hooks in another's settings."""
    host = next((sign["host"] for sign in hosts.facts(host).get("guests", ()) if _meets(sign, payload)), host)
    facts = hosts.facts(host)
    fields = fields_of(host)
    told = (sign["event"] for sign in facts.get("unnamed_events", ()) if _meets(sign, payload))
    name = payload.text(*fields["event"]) or next(told, "")
    spec = facts["events"].get(_folded(facts, name))
    if spec is None or (spec.get("of_sub_agent") and not payload.text(*fields["agent"])):
        return None
    return Envelope(host, name, spec, payload) if _meets(spec.get("if", {}), payload) else None


def _mcp_names(form: dict[str, Any], payload: Payload, tool: str, is_sure: bool) -> tuple[str, str]:
    """The server and its tool. Both are empty for a tool of the host's own."""
    context = payload.child(form["context"]) if "context" in form else payload
    prefix, joint = form.get("prefix", ""), form.get("joint", "")
    name = tool.removeprefix(prefix)
    if "server" in form and (server := context.text(form["server"])):
        return server, context.text("tool_name") or name
    if not (is_sure or tool.startswith(prefix)) or joint not in name or tool in form.get("builtin", ()):
        return "", ""
    if not joint:
        return UNNAMED_SERVER, name
    # Both names may hold the joint. A server's seldom holds a `_`, and most tools' do.
    start = name.partition("_")[0]
    server = start.rpartition(joint)[0] if start != name and joint in start else name.partition(joint)[0]
    return server, name[len(server + joint) :]


def _folded(facts: dict[str, Any], name: str) -> str:
    return name.lower() if facts.get("ignores_case") else name


def _meets(sign: dict[str, Any], payload: Payload, tool: str = "") -> bool:
    """Each of these tests that the sign has must hold."""
    return (
        ("has" not in sign or sign["has"] in payload)
        and ("lacks" not in sign or sign["lacks"] not in payload)
        and ("only" not in sign or payload.has_only(*sign["only"]))
        and ("holds" not in sign or payload.holds(*sign["holds"]))
        and ("starts" not in sign or payload.text(sign["starts"][0]).startswith(tuple(sign["starts"][1:])))
        and ("variable" not in sign or bool(os.environ.get(sign["variable"])))
        and tool.startswith(sign.get("tool", ""))
    )


def _first_text(values: list[object]) -> str | None:
    texts = [text for text in map(_text_in, values) if text is not None]
    return next(filter(None, texts), "") if texts else None


def _text_in(value: object) -> str | None:
    if isinstance(value, dict):
        return _first_text([value.get(key) for key in _TEXT_FIELDS])
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_in, value)))
    return _clean(value) if isinstance(value, str) else None


def unpacked(text: str) -> list[str]:
    """The strings in a text that is JSON, as an MCP tool's result often is."""
    try:
        return _strings_in([jsonlite.loads(text)]) if text.startswith(("{", "[")) else []
    except ValueError:
        return []


def _strings_in(values: list[object]) -> list[str]:
    strings: list[str] = []
    for value in values:
        if isinstance(value, str):
            strings += (_clean(value), *unpacked(value))
        elif isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
    return strings


def _clean(text: str) -> str:
    """No path or document can hold a NUL, or half of a surrogate pair."""
    return text.encode(errors="surrogatepass").decode(errors="replace").replace("\0", "\ufffd")


def read_payload(descriptor: int) -> Payload:
    """Returns as soon as the object is whole, since some hosts keep the pipe open. Raises ValueError."""
    data = bytearray()
    while chunk := os.read(descriptor, 1 << 20):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                return parse_payload(data.decode(errors="replace"))
            except ValueError:  # That brace was not the last.
                continue
    return parse_payload(data.decode(errors="replace"))


def parse_payload(text: str) -> Payload:
    """Raises ValueError for anything but one JSON object."""
    value = jsonlite.loads(text.lstrip("\ufeff \t\r\n"))
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return Payload(value)
