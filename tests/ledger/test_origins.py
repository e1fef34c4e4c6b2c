"""One repository is one project, however its URL and git's config file spell it."""

import itertools
import random
import subprocess

import pytest

from kronicle_shims.git import config, origins, projects
from tests.support.programs import need

# Each list is one repository, and no two lists are the same one.
REPOSITORIES = [
    [
        "git@ssh.dev.azure.com:v3/Org/My%20Project/repo",
        "ssh://git@ssh.dev.azure.com:22/v3/org/My Project/repo",
        "org@vs-ssh.visualstudio.com:v3/org/My%20Project/repo",
        "https://org@dev.azure.com/org/My%20Project/_git/repo",
        "https://org.visualstudio.com/My%20Project/_git/repo",
        "https://org.visualstudio.com/DefaultCollection/My%20Project/_git/_optimized/repo/",
    ],
    [
        "git@ssh.dev.azure.com:v3/org/repo/repo",
        "https://dev.azure.com/org/_git/repo",
        "https://org.visualstudio.com/DefaultCollection/_git/repo",
    ],
    ["git@ssh.dev.azure.com:v3/v3/repo/repo", "https://v3.visualstudio.com/_git/repo"],
    [
        "ssh://git@code.example:7999/ops/repo.git",
        "https://ann@code.example/scm/OPS/repo.git",
        "https://code.example:8443/bitbucket/scm/ops/repo.git",
    ],
    ["ssh://git@code.example:7999/~ann/repo.git", "https://code.example/scm/%7Eann/repo.git"],
    ["ssh://git@code.example:7999/scm/repo.git", "https://code.example/scm/scm/repo.git"],
    [
        "git@github.com:ops/repo.git",
        "ssh://git@ssh.github.com:443/ops/repo",
        "https://www.github.com/Ops/repo",
    ],
    ["git@github.com:ops/repo2.git"],
    ["ssh://ann@gerrit.example:29418/ops/repo", "https://ann@gerrit.example/a/ops/repo"],
    ["https://gitlab.com/a/ops/repo.git"],
    ["https://gitlab.com/ops/repo.git", "ssh://git@altssh.gitlab.com:443/ops/repo.git"],
    ["https://gitlab.com/scm/ops/repo.git"],
    ["https://bitbucket.org/ops/repo.git", "ssh://git@altssh.bitbucket.org:443/ops/repo.git"],
    ["/srv/c#/one", "file:///srv/c#/one/.git"],
    ["/srv/c#/two"],
]
CONFIGS = [
    '[remote "origin"]\n\turl = git@host:a/b.git ; the old one\n',
    '[remote "origin"]\n\turl = git@host:a/b.git#old\n',
    "[remote.origin]\nurl=git@host:a/b.git",
    "[Remote.ORIGIN] URL = git@host:a/b.git\n",
    '\ufeff[REMOTE\t"origin"] ; here\r\n\tUrl = "git@host:a/b.git" # was "c"\r\n',
    '[remote "Origin"]\nurl = no\n[core][remote "or\\igin"]\n;url = no\nurl = git@host:"a/b".git\n',
    '[remote "origin"]\nurl = git@host:\\\na/b.git\n',
    '[alias]\nx = one \\\n[remote "origin"] url = no\n[remote "origin"]\nurl = git@host:a/b.git\nurl = no\n',
]


def by_git(path):
    argv = [need("git"), "config", "--file", path, "--null", "--get-all", "remote.origin.url"]
    result = subprocess.run(argv, capture_output=True, check=False, env={}, cwd=path.parent.parent)
    return result.stdout.decode().split("\0")[:-1] if result.returncode in (0, 1) else None


def test_urls_are_one_project_exactly_when_they_name_one_repository():
    keys = [(number, origins.key(url, "/")) for number, urls in enumerate(REPOSITORIES) for url in urls]
    for (number, key), (other_number, other) in itertools.product(keys, keys):
        assert projects.Project("/a", "", key).is_same("", other) == (number == other_number), (key, other)


@pytest.mark.parametrize("text", CONFIGS)
def test_the_origin_is_the_one_that_git_finds(tmp_path, text):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (tmp_path / ".git/config").write_bytes(text.encode())
    assert by_git(tmp_path / ".git/config")[0] == "git@host:a/b.git"
    assert projects.containing(str(tmp_path)).origin == "host/a/b"


def test_any_config_that_git_accepts_is_read_as_git_reads_it(tmp_path):
    rng, path, compared = random.Random(1), tmp_path / "config", 0
    starts = [
        '\n[remote "origin"]',
        "\n[remote.Origin]",
        '\n[remote "a]\\""]',
        "\nx =",
        *["\n URL =", "\nurl="] * 2,
    ]
    pieces = [*starts, *"ab  ;#=[]", '""', '" ;"', "\\\n", "\\\r\n", '\\"', "\\\\", "\\t"]
    for _ in range(300):
        text = "[remote.origin]\nurl =" + "".join(rng.choices(pieces, k=14))
        path.write_bytes(text.encode())
        if (expected := by_git(path)) is not None:
            compared += 1
            assert config.values(text, "remote.origin", "url") == expected, text
    assert compared > 80


@pytest.mark.parametrize(
    ("stored", "url"),
    [
        ("host/a/b.git ; the old one", "git@host:a/b.git"),
        ("host/a/b.git#old", "https://host/a/b"),
        ('host/a/b.git" # was "c', "https://host/a/b"),
        ("/srv/b.git ; the old one", "/srv/b.git"),
        ("ssh.dev.azure.com/v3/o/p/r", "https://o@dev.azure.com/o/p/_git/r"),
    ],
)
def test_a_key_that_the_first_release_stored_still_matches(stored, url):
    assert origins.are_same(stored, origins.key(url, "/"))


def test_a_key_is_stored_as_the_first_release_looks_for_it():
    assert origins.key("git@ssh.dev.azure.com:v3/o/p/r", "/") == "ssh.dev.azure.com/v3/o/p/r"
    assert origins.key("https://code.example/scm/OPS/repo.git", "/") == "code.example/scm/ops/repo"
