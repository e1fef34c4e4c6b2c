"""Ten times the size may cost twelve times as much."""

import shutil

from tests.bench.stores import guarded, prose
from tests.bench.timing import Run, compare, compare_memory, interleave
from tests.support.sandbox import KRONICLE

PARAGRAPHS_IN_5_MB = 16_600


def run(root):
    _pair("Tracking 3,000 files", *(_tracking(root / f"track-{count}", count) for count in (3000, 300)))
    for number, (what, change) in enumerate(
        (("A one-word edit in", _one_word), ("A full rewrite of", _rewrite))
    ):
        sizes = (PARAGRAPHS_IN_5_MB, PARAGRAPHS_IN_5_MB // 10)
        large, small = (_changed(root / f"edit-{number}-{size}", size, change) for size in sizes)
        _pair(f"{what} 5 MB: the refusal", large[0], small[0])
        _pair(f"{what} 5 MB: recording it", large[1], small[1])


def _pair(work, large, small):
    interleave(large, small, rounds=3, warm_up=0)
    compare(work, large, "a tenth", small, 12)
    compare_memory(work, large, "a tenth", small, 12)


def _tracking(root, count):
    project = guarded(root)
    for number in range(count):
        project.write(f"docs/{number}.md", prose(number))
    return Run([KRONICLE, "track", "docs"], project.sandbox.env, project.path, before=_restorer(project))


def _changed(root, paragraphs, change):
    project = guarded(root)
    text = prose(0, paragraphs)
    project.write("big.md", text)
    project.read("big.md")
    project.write("big.md", change(text, paragraphs))
    sandbox, restore = project.sandbox, _restorer(project)
    refusal = Run(
        [sandbox.shims / "terraform", "apply"], sandbox.env, project.path, expect=77, before=restore
    )
    return refusal, Run([KRONICLE, "track", "big.md"], sandbox.env, project.path, before=restore)


def _one_word(text, _paragraphs):
    middle = text.index(".", len(text) // 2)
    return text[:middle] + " never" + text[middle:]


def _rewrite(_text, paragraphs):
    return prose(1, paragraphs)


def _restorer(project):
    data, saved = project.sandbox.data, project.sandbox.root / "saved"
    shutil.copytree(data, saved)
    return lambda: shutil.copytree(saved, data, dirs_exist_ok=True)
