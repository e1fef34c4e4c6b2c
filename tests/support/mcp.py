"""Real `kronicle serve` processes, and a plain JSON-RPC client that checks each result against its schema."""

import contextlib
import functools
import http.client
import json
import re
import subprocess
from dataclasses import dataclass

import jsonschema

from tests.support.programs import slow
from tests.support.sandbox import KRONICLE

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def message(method, params=None, id=1):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}})


class Client:
    def ask(self, method, **params):
        raise NotImplementedError

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["result"]["tools"]}

    @functools.cached_property
    def full_tools(self):
        [content] = self.ask("resources/read", uri="kronicle://schemas/tools")["result"]["contents"]
        return {tool["name"]: tool for tool in json.loads(content["text"])["tools"]}

    def call(self, tool, meta=None, /, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments, _meta=meta or {})["result"]
        assert not result.get("isError"), result
        for described in (self.tools(), self.full_tools):
            jsonschema.validate(result["structuredContent"], described[tool]["outputSchema"])
        self.text = result["content"][0]["text"]
        return result["structuredContent"]

    def error(self, tool, /, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)["result"]
        assert result["isError"], result
        return json.loads(result["content"][0]["text"])

    def put(self, slug, markdown, **more):
        return self.call("put_document", slug=slug, title=slug, markdown=markdown, **more)


@dataclass
class StdioClient(Client):
    process: subprocess.Popen

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.send(message(method, params))
        return self.receive()


@dataclass
class HttpClient(Client):
    port: int
    token: str = ""
    announced: str = ""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    def request(self, body=None, path="/mcp", method="POST", **headers):
        """The status, the body and the headers. Only the headers differ: the connection is always to our server."""
        usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        usual |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        ) as connection:
            connection.request(
                method, path, body, usual | {k.replace("_", "-"): v for k, v in headers.items()}
            )
            reply = connection.getresponse()
            return reply.status, reply.read().decode(), reply.headers

    def status(self, **headers):
        return self.request(message("ping"), **headers)[0]

    def ask(self, method, **params):
        return json.loads(self.request(message(method, params))[1])


@contextlib.contextmanager
def over_stdio(project, *flags, **env):
    with _started(project, flags, env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        client = StdioClient(process)
        client.hello = client.ask("initialize", **HELLO)["result"]
        client.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        yield client


@contextlib.contextmanager
def over_http(project, *flags, **env):
    """The client has the server's first token, if there is one."""
    slow()
    with _started(project, ["--http", "--port", "0", *flags], env, stderr=subprocess.PIPE) as process:
        announced = ""
        while not (found := re.search(r"serving http://127.0.0.1:(\d+)/mcp", announced)):
            line = process.stderr.readline()
            assert line, announced
            announced += line
        first = project.sandbox.data / "bearer-token"
        yield HttpClient(int(found[1]), first.read_text().strip() if first.exists() else "", announced)


@contextlib.contextmanager
def _started(project, flags, env, **pipes):
    argv, environment = [KRONICLE, "serve", *map(str, flags)], project.sandbox.environment(env)
    with subprocess.Popen(argv, cwd=project.path, env=environment, encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
