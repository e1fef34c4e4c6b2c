import json

import pytest

from kronicle_shims.ledger.integrity import anchor_remote, anchors, checkpoints
from kronicle_shims.store.workspace import Workspace
from tests.support.database import sql


@pytest.fixture
def remote(used):
    remote = used.add_origin()
    used.kronicle("checkpoint", "--push", "origin").ok()
    return remote


def result_of(project, *words):
    result = project.kronicle("verify", "--remote", *words, "--json")
    return result.exit_code, result.json["verification"]["result"]


def start_again_with_the_same_key(project, paragraphs):
    project.run(f"cd {project.sandbox.data} && rm ledger.sqlite3* commits").ok()
    project.kronicle("put", "forged", "-", input="Forged.\n\n" * paragraphs).ok()


def test_an_anchor_holds_a_root_and_a_key_but_no_content(used, remote):
    [ref] = used.run(f"git -C {remote} for-each-ref --format='%(refname)' refs/kronicle").stdout.split()
    [name] = used.run(["git", "-C", remote, "ls-tree", "--name-only", ref]).stdout.split()
    anchor = json.loads(used.run(["git", "-C", remote, "show", f"{ref}:{name}"]).stdout)
    assert (anchor["from_seq"], anchor["to_seq"]) == (1, 10) and "PUBLIC KEY" in anchor["public_key_pem"]
    everything = used.run(["git", "-C", remote, "log", "-p", ref]).stdout
    assert not any(word in everything for word in ("prod-", "runbook", "agent-a", "example.invalid"))
    used.run(["git", "-C", remote, "fsck", "--strict"]).ok()


def test_anchoring_leaves_the_repository_alone_and_passes_no_hook_or_shim(used):
    remote = used.add_origin()
    hook = used.write("../hooks/pre-push", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    used.kronicle("shim", "install").ok()
    used.run(["git", "config", "--global", "core.hooksPath", hook.parent]).ok()
    before = used.run("find .git -type f | sort | xargs sha256sum").stdout
    used.kronicle("checkpoint", "--push", f"../{remote.name}").ok()
    assert used.run("find .git -type f | sort | xargs sha256sum").stdout == before
    assert result_of(used, "origin") == (0, "match")


def test_later_events_and_later_anchors_still_match(used, remote):
    assert used.kronicle("checkpoint", "--push", remote, "--json").ok().json["anchor"]["duplicate"]
    used.kronicle("put", "more", "-", input="More.\n").ok()
    assert used.kronicle("anchor", "status", "--json").ok().json["last"]["events_since"] == 2
    with Workspace(str(used.sandbox.data)) as workspace:
        assert anchors.push(workspace, checkpoints.create(workspace), None, "/").as_json()["ok"]
        status = anchors.status(workspace, remote=True).as_json()
    assert (status["anchors"], status["verification"]["result"]) == (2, "match")


@pytest.mark.parametrize(("paragraphs", "result"), [(12, "diverged"), (1, "beyond_head")])
def test_history_that_was_rewritten_and_signed_again_with_the_same_key_fails(
    used, remote, paragraphs, result
):
    start_again_with_the_same_key(used, paragraphs)
    used.kronicle("checkpoint").ok()
    used.kronicle("verify-chain").ok()
    assert result_of(used, remote) == (1, result)
    pushed = used.kronicle("checkpoint", "--push", remote, "--json")
    assert (pushed.exit_code, pushed.json["anchor"]["conflict"]) == (1, True)
    assert result_of(used, remote) == (1, result)


def test_an_edited_event_fails_though_its_hash_was_left_as_anchored(used, remote):
    sql(used.sandbox, "UPDATE events SET body = replace(body, 'prod-a', 'prod-c')")
    assert result_of(used, remote) == result_of(used, remote, "--offline") == (1, "diverged")


def test_an_unreachable_remote_is_exit_2_and_status_needs_none(used, remote):
    remote.rename(remote.with_name("away"))
    assert result_of(used, "origin") == (2, "unverified")
    assert used.kronicle("checkpoint", "--push", "origin").exit_code == 2
    assert result_of(used, "origin", "--offline") == (0, "match")
    assert "1 anchor;" in used.kronicle("anchor", "status").ok().stdout


def test_a_remote_that_lost_its_anchors_or_never_had_any_proves_nothing(used, remote):
    used.run(f"rm -r {remote}/refs/kronicle && git init -q --bare ../other.git").ok()
    assert result_of(used, remote) == (1, "gap")
    assert result_of(used, "../other.git") == (1, "none")


def test_another_users_anchors_on_the_same_remote_are_no_conflict(used, remote):
    other = {"KRONICLE_DATA_DIR": used.sandbox.root / "other"}
    used.read("runbook.md", **other)
    used.kronicle("checkpoint", "--push", remote, **other).ok()
    assert result_of(used, remote) == (0, "match")


def test_a_remote_is_never_taken_for_an_option(used):
    assert used.kronicle("checkpoint", "--push", "--upload-pack=touch ran:").exit_code == 2
    assert not list(used.path.glob("ran*"))


def test_credentials_in_a_url_are_not_kept():
    given = ["https://token@host/r", "https://me:p@ss@host/r", "ssh://git:pw@host/r", "ssh://git@host/r"]
    assert (
        list(map(anchor_remote.without_credentials, given))
        == ["https://host/r"] * 2 + ["ssh://git@host/r"] * 2
    )


def test_a_remote_is_the_same_by_any_spelling_and_from_outside_a_repository(used, remote):
    root = used.sandbox.root
    (root / "link").symlink_to(remote)
    for spelling in (f"file://{remote}", "link", f"{remote.name}/"):
        used.sandbox.run(["kronicle", "verify", "--remote", spelling, "--offline"]).ok()
