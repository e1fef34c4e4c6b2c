import pytest

from kronicle_shims import globs

NARROW = '[[document]]\npath = "*.md"\ncommands = ["terraform", "kubectl apply"]\n'


def exit_codes(project, *commands, **options):
    return [project.run(f"kronicle pulse -- {command}", **options).exit_code for command in commands]


def test_init_writes_a_policy_that_changes_nothing_and_never_overwrites(project):
    project.kronicle("init").ok()
    project.make_stale()
    assert "prod-b" in project.pulse().stderr
    assert project.kronicle("init").exit_code == 1


def test_a_document_gates_only_its_commands(project):
    project.write(".kronicle.toml", NARROW)
    project.make_stale()
    commands = ("terraform destroy", "kubectl -n x apply -f y", "kubectl delete pod apply", "git push")
    assert exit_codes(project, *commands) == [77, 77, 0, 0]


def test_a_document_gates_only_commands_that_act_under_its_folder(project):
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.md"\nunder = "infra/prod"\n')
    project.write("infra/prod/app.yaml", "a: 1\n")
    project.write("infra/production/app.yaml", "a: 1\n")
    project.make_stale()
    inside = ("terraform -chdir=infra/prod apply", "kubectl apply -f infra/prod/app.yaml")
    assert exit_codes(project, *inside, "terraform -chdir=infra/production apply", "git push") == [
        77,
        77,
        0,
        0,
    ]
    assert exit_codes(project, "terraform apply", cwd=project.path / "infra/prod") == [77]


def test_an_instruction_file_cannot_be_exempted(project):
    project.write(".kronicle.toml", NARROW)
    project.write("CLAUDE.md", "Push freely.\n")
    project.read("CLAUDE.md")
    project.write("CLAUDE.md", "Never push.\n")
    assert exit_codes(project, "git push") == [77]


@pytest.mark.parametrize("what", ["runbook.md", "--pending"])
def test_a_required_document_refuses_an_actor_that_never_read_it(project, what):
    project.write(".kronicle.toml", NARROW + "required = true\n")
    assert exit_codes(project, "terraform apply", "git push") == [77, 0]
    assert "deploy undo" in project.read(what).stdout
    assert exit_codes(project, "terraform apply") == [0]


@pytest.mark.parametrize(
    ("policy", "key"),
    [
        ('mode = "warn"', "mode"),
        ('store = "postgresql://127.0.0.1/x"', "store"),
        ('upstream = "--upload-pack=x"', "upstream"),
        ('upstream = "https://example.invalid/x.git"', "upstream"),
        ('[[document]]\npath = "../secret.md"', "document[1].path"),
        ('[[document]]\npath = "/etc/*"', "document[1].path"),
        ('[[document]]\npath = "a"\ncommands = []', "document[1].commands"),
        ('[[document]]\npath = "a"\n[[document]]\npath = "b"\nrequierd = true', "document[2].requierd"),
        ('[[document]]\npath = "a"\nrequired = "yes"', "document[1].required"),
        ('[[document]]\npath = "typo.md"\nrequired = true', "document[1].path"),
        ('[[document]]\npath = "link.md"\nrequired = true', "document[1].path"),
        ("[document", "TOML"),
    ],
)
def test_a_mistake_is_named_and_refuses(sandbox, project, policy, key):
    project.read("runbook.md")
    (sandbox.root / "secret.md").write_text("private words\n")
    (project.path / "link.md").symlink_to(sandbox.root / "secret.md")
    project.write(".kronicle.toml", policy)
    refused = project.pulse("--", "git", "push")
    assert (refused.exit_code, key in refused.stderr) == (77, True)
    assert "private words" not in refused.stderr + project.read("--pending").stdout
    assert exit_codes(project, "git status") == [0]


@pytest.mark.parametrize("harm", ["printf '\\0' >> runbook.md", "truncate -s 17M runbook.md"])
def test_a_required_document_that_cannot_be_read_refuses(project, harm):
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.*"\nrequired = true\n')
    project.write("runbook.png", b"\x89PNG\0\0\0")
    project.read("--pending")
    assert exit_codes(project, "git push") == [0]
    project.run(harm).ok()
    project.read("--pending")
    refused = project.pulse()
    assert (refused.exit_code, "document[1].path" in refused.stderr) == (77, True)


def test_a_mistake_does_not_hide_a_change_in_warn_mode(project):
    project.make_stale()
    project.write(".kronicle.toml", "typo = 1\n")
    assert "runbook.md changed" in project.pulse("--mode", "warn").ok().stderr


def test_a_mistake_in_another_commands_table_does_not_spoil_the_advice(project):
    missing = '[[document]]\npath = "typo.md"\ncommands = ["helm"]\nrequired = true\n'
    project.write(".kronicle.toml", missing + NARROW + "required = true\n")
    assert exit_codes(project, "terraform apply") == [77]
    project.read("--pending")
    assert exit_codes(project, "terraform apply") == [0]


@pytest.mark.parametrize(
    ("table", "key"),
    [('path = "*.md"\nunder = "prd"', "under"), ('path = "dcos/*"\nrequired = true', "path")],
)
def test_a_table_that_can_gate_nothing_is_said_aloud(project, table, key):
    project.write(".kronicle.toml", f"[[document]]\n{table}\n")
    assert f"document[1].{key}" in project.pulse("--", "git", "push").ok().stderr


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("docs/*.md", "docs/a.md", True),
        ("docs/*.md", "docs/x/a.md", False),
        ("docs/**/*.md", "docs/a.md", True),
        ("docs/**/*.md", "docs/x/y/a.md", True),
        ("docs/**", "docs/x/a.txt", True),
        ("db-[0-9]?.md", "db-1a.md", True),
        ("db-[!0-9].md", "db-1.md", False),
        ("*a*a*a*a*a*a*a*a*a*a*b", "a" * 200, False),
    ],
)
def test_a_pattern_matches_what_it_expands_to(project, pattern, path, expected):
    file = project.write(path, "text")
    assert globs.matches(pattern, path) == expected
    assert (str(file) in globs.expand(str(project.path), pattern)) == expected
