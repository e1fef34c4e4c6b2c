"""What the real `gh` and `aws` talk to on loopback, and the settings that keep them there."""

import contextlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import servers
from tests.support.programs import need

_PULL = {
    "id": "PR_1",
    "number": 1,
    "title": "Fix the cart",
    "state": "OPEN",
    "url": "http://github.localhost/acme/shop/pull/1",
    "mergeStateStatus": "CLEAN",
    "baseRefName": "main",
    "headRefName": "cart",
}


class _GitHub(BaseHTTPRequestHandler):
    """One repository with one pull request. It is reached as a proxy, so a path is a whole URL."""

    def do_GET(self):
        self.reply([_PULL])

    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        query = given.get("query", "")
        if not query or query.startswith("mutation"):
            self.server.writes.append(query.split("(")[0] or self.path.partition("localhost")[2])
            self.reply({"data": {}})
        else:
            self.reply({"data": {"repository": {"pullRequest": _PULL}} if "pullRequest(" in query else {}})

    def reply(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def github():
    """Yields the variables for `gh`, and the list of the writes that have arrived."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _GitHub) as server:
        server.writes = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        variables = {
            "GH_HOST": "github.localhost",  # The one host that gh speaks plain HTTP to.
            "GH_REPO": "acme/shop",
            "GH_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_NO_EXTENSION_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
            "DO_NOT_TRACK": "1",
            "HTTP_PROXY": url,
            "HTTPS_PROXY": url,
        }
        try:
            yield variables, server.writes
        finally:
            server.shutdown()


@contextlib.contextmanager
def s3(folder):
    """moto. Yields the variables for `aws`, and a function that gives the XML at a path without any tool."""
    [port] = servers.free_ports(1)
    url = f"http://127.0.0.1:{port}"
    variables = {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_PAGER": "",
    }

    def get(path):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            url + path, timeout=30
        ) as reply:
            return reply.read().decode()

    argv = [need("moto_server", "moto"), "--host", "127.0.0.1", "--port", str(port)]
    with servers.running(argv, folder, lambda: get("/")):
        yield variables, get
