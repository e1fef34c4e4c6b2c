import os

import pytest

from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.hosts.loading.launch import launch_of
from kronicle_shims.hosts.loading.nested import loaded_on_the_way
from tests.support.real_hosts import Codex


@pytest.mark.parametrize("trust", ['trust_level = "trusted"', ""])
def test_the_real_codex_applies_the_nearest_config_of_a_trusted_project(project, monkeypatch, trust):
    host = Codex(project)
    config = project.sandbox.home / ".codex/config.toml"
    own = 'project_doc_fallback_filenames = ["USER.md"]\nproject_doc_max_bytes = 1000\n'
    config.write_text(own + config.read_text().replace('trust_level = "trusted"', trust))
    project.write(
        ".codex/config.toml", 'project_doc_fallback_filenames = ["ROOT.md"]\nproject_doc_max_bytes = 9000\n'
    )
    project.write("app/.codex/config.toml", 'project_doc_fallback_filenames = ["APP.md"]\n')
    for name in ("USER.md", "ROOT.md", "APP.md"):
        project.write(name, f"start of {name}\n" + "More.\n" * 300 + f"end of {name}\n")
    sent = host.run([], cwd=project.path / "app").shown_before(0)
    monkeypatch.setenv("HOME", str(project.sandbox.home))
    launch = launch_of("codex", str(project.path / "app"))
    [path] = launch.project
    assert f"start of {os.path.basename(path)}" in sent
    assert ("end of " + os.path.basename(path) in sent) == (path not in launch.cut)


def test_copilot_loads_claudes_rules_and_patterns_for_every_file_at_any_depth(project):
    texts = {
        ".claude/rules/all.md": "Text.\n",
        ".github/copilot-instructions.md": "Text.\n",
        ".github/instructions/star.instructions.md": '---\napplyTo: "*"\n---\nText.\n',
    }
    for folder in (".", "app"):
        project.write(f"{folder}/.claude/rules/py.md", "---\npaths: ['*.py']\n---\nText.\n")
        for name, text in texts.items():
            project.write(f"{folder}/{name}", text)
    root = str(project.path)
    assert {os.path.relpath(path, root) for path in launch_of("copilot", root).project} == set(texts)
    nested = loaded_on_the_way("copilot", root, [f"{root}/app/src/main.go"])
    assert {os.path.relpath(path, f"{root}/app") for path in nested} == set(texts)


@pytest.mark.parametrize("folder", [".", "app"])
@pytest.mark.parametrize(
    ("name", "matter", "is_loaded"),
    [
        (".github/instructions/a.instructions.md", 'applyTo: "*.js, **"', True),
        (".github/instructions/a.instructions.md", "applyTo: app/src/*.{py,js}", True),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.js"', False),
        (".github/instructions/a.instructions.md", "applyTo: src/**", False),
        (".claude/rules/a.md", "paths: ['*.py']", True),
        (".claude/rules/a.md", 'paths:\r\n  - x\r\n  - "app/**"\r', True),
    ],
)
def test_copilot_loads_a_rule_once_a_file_that_it_names_is_opened(project, folder, name, matter, is_loaded):
    project.write(f"{folder}/{name}", f"---\n{matter}\n---\nText.\n")
    root = str(project.path)
    assert launch_of("copilot", root).project == []
    assert bool(loaded_on_the_way("copilot", root, [f"{root}/app/src/main.py"])) == is_loaded


def test_a_name_in_another_case_is_an_instruction_file_only_on_a_case_blind_disk(tmp_path):
    path, other_case = tmp_path / "claude.md", tmp_path / "CLAUDE.MD"
    path.write_text("Text.\n")
    if not other_case.exists():
        assert not is_instruction_file(str(path), None)
        os.link(path, other_case)  # As such a disk would answer.
    assert is_instruction_file(str(path), None)
