"""A client reads a command's output by its name, and cannot write to it."""


def test_a_source_is_read_afresh_and_only_its_command_changes_it(project, serve):
    project.kronicle(
        "track", "--name", "wiki", "--command", "cat runbook.md", "--max-age", "0", "--operator"
    ).ok()
    client = serve()
    slug = client.call("read_document", slug="wiki")["doc_slug"]
    project.edit("runbook.md", "prod-a", "prod-b")
    assert [change["doc_slug"] for change in client.call("pending")["pending"]] == [slug]
    assert "prod-b" in client.call("read_document", slug=slug)["text"]
    assert client.call("pending")["pending_count"] == 0
    assert "invalid_slug" in str(client.error("put_document", slug=slug, title="x", markdown="Mine.\n"))
