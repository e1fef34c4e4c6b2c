import json
from dataclasses import replace

from tests.support.mcp import message


def new_token(project, *flags):
    return project.kronicle("token", "new", "--json", *flags).ok().json


def test_no_token_no_access_and_the_first_one_is_private(project, serve_http):
    client = serve_http()
    data = project.sandbox.data
    assert str(data / "bearer-token") in client.announced and client.token not in client.announced
    assert client.status() == 200
    for token in ("", "wrong", client.token[:-1], "é"):
        assert replace(client, token=token).status() == 401
    assert replace(client, token="").request(path="/health", method="GET")[:2] == (200, '{"status":"ok"}')
    assert {path.stat().st_mode & 0o077 for path in (data, *data.rglob("*"))} == {0}
    taken = project.kronicle("serve", "--http", "--port", str(client.port))
    assert taken.exit_code == 2 and taken.stderr.count("\n") == 1


def test_a_token_is_kept_hashed_and_its_revocation_holds_at_once(project, serve_http):
    running = serve_http()
    made = new_token(project, "--scope", "write", "--name", "ci")
    client = replace(running, token=made["token"])
    client.put("notes", "One.")
    listing = project.kronicle("token", "list").ok().stdout
    assert made["id"] in listing and made["token"] not in listing
    kept = [path for path in project.sandbox.home.rglob("*") if path.is_file()]
    assert not any(made["token"].encode() in path.read_bytes() for path in kept)
    project.kronicle("token", "revoke", "ci").ok()
    assert (client.status(), running.status()) == (401, 200)
    assert project.kronicle("token", "revoke", made["id"]).exit_code == 2


def test_a_token_that_leaked_is_revoked_by_its_secret_which_is_never_repeated(project):
    secret = new_token(project)["token"]
    project.kronicle("token", "revoke", secret).ok()
    again = project.kronicle("token", "revoke", secret)
    assert again.exit_code == 2 and secret not in again.stderr


def test_a_host_or_origin_that_could_never_match_is_a_usage_error(project):
    for flag, values in (
        ("host", ("*", "https://a.test")),
        ("origin", ("*", "a.test", "https://a.test/app")),
    ):
        for value in values:
            failed = project.kronicle("serve", "--http", "--port", "0", f"--allow-{flag}", value, timeout=60)
            assert failed.exit_code == 2 and f"--allow-{flag}" in failed.stderr


def test_a_read_token_gets_no_write_tool(project, serve_http):
    writer = serve_http()
    reader = replace(writer, token=new_token(project)["token"])
    writer.put("notes", "A zebra.")
    withheld = writer.tools().keys() - reader.tools().keys()
    assert withheld == {
        name for name, tool in writer.tools().items() if not tool["annotations"]["readOnlyHint"]
    }
    assert {reader.error(name)["error"] for name in withheld} == {"forbidden"}
    assert reader.error("read_document", path="runbook.md")["error"] == "invalid_source"
    assert len(reader.call("recall", query="zebra")["hits"]) == 1


def test_a_bearer_file_takes_the_place_of_the_first_token(project, serve_http):
    file = project.write("../secret", "short\n")
    assert project.kronicle("serve", "--http", "--port", "0", "--bearer-file", file).exit_code == 2
    file.write_text("a-token-of-our-own-choosing\n")
    client = replace(serve_http("--bearer-file", file), token="a-token-of-our-own-choosing")
    assert "put_document" in client.tools()
    assert project.kronicle("token", "list", "--json").json == {"tokens": []}
    file.write_text("")
    assert (client.status(), client.status(Authorization="Bearer ")) == (401, 401)


def test_host_origin_and_size_are_checked(serve_http):
    client = serve_http("--allow-host", "ledger.test", "--allow-origin", "https://App.test:443/")
    hosts = ("localhost", "ledger.test:8443", "other.test", "localhost.other.test")
    assert [client.status(Host=host) for host in hosts] == [200, 200, 421, 421]
    origins = ("https://app.test", "http://localhost:3000", "https://app.test.other.test", "null")
    assert [client.status(Origin=origin) for origin in origins] == [200, 200, 403, 403]
    asked = client.request(method="OPTIONS", Origin="https://app.test", Access_Control_Request_Method="POST")
    assert asked[2]["Access-Control-Allow-Origin"] == "https://app.test"
    assert client.request(Content_Length=str(16 * 1024 * 1024 + 1))[0] == 413
    assert client.request(message("ping") + " " * 5_000_000)[0] == 200
    assert json.loads(client.request("{oops")[1])["error"]["code"] == -32700


def test_a_caller_reads_only_tracked_files_and_those_of_the_project(project, serve_http):
    private, shared = project.write("../private.md", "A zebra."), project.write("../shared.md", "For all.")
    (project.path / "link.md").symlink_to(private)
    project.kronicle("track", shared, private).ok()
    slug = project.read(private, "--json").json["documents"][0]["doc_slug"]
    project.kronicle("untrack", private).ok()
    client = serve_http()
    for path in (str(private), "../private.md", "link.md", ".git/config", "../absent.md", "a\0b"):
        assert client.error("read_document", path=path)["error"] == "invalid_source"
        error = client.error("put_document", slug="s", title="t", markdown="x", source_path=path)
        assert error["error"] == "invalid_source"
    for argument in ("slug", "path"):
        assert client.error("read_document", **{argument: slug})["error"] == "invalid_source"
    assert "error" in client.ask("resources/read", uri=f"kronicle://docs/{slug}")
    assert client.call("read_document", path=str(shared))["text"] == "For all."
    assert "prod-a" in client.call("read_document", path="runbook.md")["text"]


def test_a_store_inside_the_project_is_not_served(project, serve_http):
    data = project.path / "store"
    client = replace(serve_http("--data-dir", data), token=(data / "bearer-token").read_text().strip())
    assert client.error("read_document", path="store/bearer-token")["error"] == "invalid_source"
