"""What programs can rely on: every flag, and every field of the JSON and of the MCP tools, each as one line.

At a release, `python -m tests.release.surface` adds `surface-VERSION.txt`. Those files are never edited.
"""

import json
import shlex
import tempfile
from pathlib import Path

from kronicle_shims import __version__
from tests.support import cli_docs, mcp
from tests.support.sandbox import RUNBOOK, Sandbox

HERE = Path(__file__).parent
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def surface(sandbox):
    return {*_flags(), *_printed_json(sandbox.project()), *_mcp(sandbox.project("served"))}


def _flags():
    for path, command in cli_docs.commands():
        name = " ".join(path)
        yield f"command {name}"
        for param in command.params:
            spellings = [word for word in (*param.opts, *param.secondary_opts) if word.startswith("-")]
            takes = "" if getattr(param, "is_flag", False) else " VALUE"
            yield from (f"flag {name} {word}{takes}" for word in spellings)
            choices = getattr(param.type, "choices", ())
            yield from (f"choice {name} {next(iter(spellings), 'ARGUMENT')} {choice}" for choice in choices)


def _fields(prefix, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{prefix}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(f"{prefix}[]", inner)
    yield prefix
    if value is not None:
        yield f"{prefix} is {_TYPES[type(value)]}"


def _printed_json(project):
    """One day's work, in which every command that reports has something to say."""
    lines = set()

    def run(line, **options):
        words = shlex.split(line)
        at = words.index("--") if "--" in words else len(words)
        result = project.kronicle(*words[:at], "--json", *words[at:], **options)
        name = " ".join(words[: 2 if words[0] in ("shim", "anchor", "backup", "token") else 1])
        lines.update(_fields(f"json {name} exit {result.exit_code} ", result.json))
        return result.json

    project.sandbox.env["KRONICLE_BACKUP_PASSPHRASE"] = "for this test"
    project.add_origin()
    run("shim install --git-hook")
    run("setup claude")
    run("shim explain -- git push")
    run("track runbook.md")
    run("put notes -", input="# Notes\n\nThe canary takes ten minutes.\n\nThe pager is quiet on Sundays.\n")
    run("remember 'Releases ship on Tuesdays.' --key ship-day --source user --pin")
    run("remember 'The pager rota changes weekly.' --key rota --source user")
    run("read runbook.md notes")
    cursor = run("orient")["cursor"]
    canary, pager = (run(f"recall {word}")["hits"][0] for word in ("canary", "quiet"))
    run("recall submarine")
    run(f"verify {canary['receipt_id']}")
    run(f"supersede {canary['block_id']} 'The canary takes an hour.' --reason slower --actor other")
    run(f"tombstone {pager['block_id']} --reason untrue --actor other")
    run("correct ship-day 'Releases ship on Fridays.' --source user --actor other")
    run("forget rota --reason unsure --actor other")
    project.edit("runbook.md", "prod-a", "prod-b")
    for line in (
        *("impact runbook.md", "pulse -- git push", "pending", f"orient --cursor {cursor}", "shim status --all"),
        *(f"verify {canary['receipt_id']}", "audit notes=1", "read --pending", "why", "history runbook.md"),
        *("freeze --reason incident", "pulse -- git push", "why", "shim status", "pending"),
        *("approve --actor agent-a --reason hotfix --operator -- git push", "thaw --operator --reason over"),
        *("shim ack --operator --reason typo", "pulse -- git push", "shim log", "timeline", "timeline --at now"),
        *("report --out ../report.html", "release", "checkpoint", "anchor status", "verify-chain", "rebuild"),
        *("doctor --full", "export --out ../export.jsonl", "import --in ../export.jsonl --data-dir ../imported"),
        *("backup create --out ../backup", "backup verify ../backup", "token new --name ci", "token list"),
        *("token revoke ci", "untrack runbook.md", "read missing.md", "shim uninstall"),
    ):  # fmt: skip
        run(line)
    return lines


def _schema(prefix, schema, root, depth=0):
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    yield prefix
    yield from (f"{prefix} may be {value}" for value in schema.get("enum", ()))
    inner = [(f"{prefix}.{name}", field) for name, field in schema.get("properties", {}).items()]
    inner += [(f"{prefix}[]", schema["items"])] if isinstance(schema.get("items"), dict) else []
    inner += [(prefix, option) for key in ("anyOf", "oneOf") for option in schema.get(key, ())]
    for name, field in inner if depth < 12 else ():
        yield from _schema(name, field, root, depth + 1)


def _mcp(project):
    project.write("runbook.md", RUNBOOK)
    with mcp.over_stdio(project) as client:
        listed = client.ask("resources/list")["result"]["resources"]
        uri = next(resource["uri"] for resource in listed if "schema" in resource["uri"])
        described = json.loads(client.ask("resources/read", uri=uri)["result"]["contents"][0]["text"])
        templates = client.ask("resources/templates/list")["result"]["resourceTemplates"]
        offered = client.tools()
    yield f"resource {uri}"
    yield from (f"resource {template['uriTemplate']}" for template in templates)
    for tool in described["tools"]:
        name = tool["name"]
        taken = offered[name]["inputSchema"]
        yield from _schema(f"mcp {name} takes ", taken, taken)
        optional = set(taken["properties"]) - set(taken.get("required", ()))
        yield from (f"mcp {name} does without {argument}" for argument in optional)
        yield from _schema(f"mcp {name} gives ", tool["outputSchema"], tool["outputSchema"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        found = sorted(surface(Sandbox(folder)))
    with open(HERE / f"surface-{__version__}.txt", "x") as file:
        file.write("".join(f"{line}\n" for line in found))
