"""Draws docs/refusal.svg from a real run: `python -m tests.support.picture`."""

import html
import tempfile
from pathlib import Path

from rich.text import Text

from tests.support.sandbox import RUNBOOK, Sandbox

PICTURE = Path(__file__).parents[2] / "docs/refusal.svg"
COLOURS = {"color(1)": "#ff7b72", "color(2)": "#7ee787", "prompt": "#79c0ff"}
LINE_HEIGHT = 20
STORY = (
    "sed -i s/prod-a/prod-b/ docs/deploy.md   # after the agent has read it",
    "git push origin main",
    "kronicle read --pending",
    "git push -q origin main && echo pushed",
)


def transcript(root):
    project = Sandbox(root).project()
    project.write("docs/deploy.md", RUNBOOK)
    project.add_origin()
    project.run("kronicle shim install && kronicle read docs/deploy.md").ok()
    for line in STORY:
        result = project.run(line, terminal=True)
        yield Text.assemble((f"$ {line}", "prompt"))
        shown = (result.stderr.replace("\r", "") + result.stdout).rstrip("\n")
        yield from Text.from_ansi(shown).split(allow_blank=True) if shown else ()


def drawn(line, number):
    parts, at = [], 0
    for span in line.spans:
        coloured = html.escape(line.plain[span.start : span.end])
        parts += [
            html.escape(line.plain[at : span.start]),
            f'<tspan fill="{COLOURS[str(span.style)]}">{coloured}</tspan>',
        ]
        at = span.end
    text = "".join(parts) + html.escape(line.plain[at:])
    return f'<text x="16" y="{8 + LINE_HEIGHT * number}" xml:space="preserve">{text}</text>\n'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lines = list(transcript(folder))
    PICTURE.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{LINE_HEIGHT * len(lines) + 24}" fill="#e6edf3" '
        'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">\n'
        '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n'
        + "".join(drawn(line, number) for number, line in enumerate(lines, 1))
        + "</svg>\n"
    )
