"""Writes the table at the end of docs/rules.md: `python -m tests.support.rule_docs`."""

from pathlib import Path

from kronicle_shims.front.rules.table import known_tools, load_tool

PAGE = Path(__file__).parents[2] / "docs/rules.md"
MARKER = "<!-- Everything below is generated. -->\n"
RUNS = {
    "script": "by the script's name",
    "targets": "by the names of its operands",
    "command": "by the command that it runs",
    "tool": "by the verb that follows",
    "tool-after-name": "by the verb after the name",
}
CONDITIONS = {
    "local_if": "local with",
    "local_values": "set to",
    "local_unless": "but not with",
    "world_if": "world with",
    "runs_flags": "by the command in",
}


def current_page():
    return PAGE.read_text().partition(MARKER)[0] + MARKER + "".join(map(_section, known_tools()))


def _section(name):
    tool = load_tool(name)
    rows = {_describe(tool): ["any target"]} if tool.text("runs") else {}
    for path, verb in _verbs(tool, []):
        if description := _describe(verb):
            rows.setdefault(description, []).append(f"`{' '.join(path)}`")
    lines = [f"| {description} | {', '.join(verbs)} |\n" for description, verbs in sorted(rows.items())]
    return f"\n### {name}\n\n| Class | Verbs |\n|---|---|\n" + "".join(lines)


def _verbs(parent, path):
    for spellings, verb in parent.children():
        if parent.child(verb.name).spec is verb.spec:  # A tool's own rule hides one that it inherits.
            here = [*path, "/".join(spellings)]
            yield here, verb
            yield from _verbs(verb, here)


def _describe(verb):
    parts = [RUNS.get(verb.text("runs")) or verb.text("class")]
    if verb.text("bare"):
        parts.append(f"{verb.text('bare')} with no operand")
    parts += [
        f"{label} `{' '.join(verb.words(key))}`" for key, label in CONDITIONS.items() if verb.words(key)
    ]
    return "; ".join(filter(None, parts))


if __name__ == "__main__":
    PAGE.write_text(current_page())
