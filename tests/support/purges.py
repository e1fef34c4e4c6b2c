"""Purging as an operator does, and looking for what is left."""

import re
import sys
from pathlib import Path

from tests.support.database import stored_bytes

SECRET = "zebrafinch7731quartz"
FORMAT = Path(__file__).parents[2] / "docs/format.md"


def purge(project, *words, **options):
    return project.kronicle("purge", "--operator", "--reason", "it leaked", *words, **options)


def purge_text(project, text=SECRET, *words, **options):
    return purge(project, "--text-from", "-", *words, input=text + "\n", **options)


def holders(sandbox, *texts):
    """The files of the data folder that have any of the texts."""
    found = stored_bytes(sandbox).items()
    return [Path(path).name for path, data in found if any(text.encode() in data for text in texts)]


def passes_the_short_verifier(project, export):
    [script] = re.findall(r"^```python\n(.*?)^```$", FORMAT.read_text(), re.M | re.S)
    return project.run([sys.executable, "-c", script, export]).exit_code == 0
