import contextlib
import re
import socket
import subprocess

from tests.support.mcp import HttpClient
from tests.support.programs import slow
from tests.support.sandbox import KRONICLE


def test_connections_without_a_token_use_up_neither_descriptors_nor_the_log(project):
    slow()
    line = 'ulimit -n 128; exec "$0" serve --http --port 0'
    with contextlib.ExitStack() as stack:
        options = {"cwd": project.path, "env": project.sandbox.environment({}), "stderr": subprocess.PIPE}
        server = stack.enter_context(
            subprocess.Popen(["/bin/sh", "-c", line, KRONICLE], text=True, **options)
        )
        stack.callback(server.kill)
        port = next(int(found[1]) for said in server.stderr if (found := re.search(r":(\d+)/mcp", said)))
        client = HttpClient(port, (project.sandbox.data / "bearer-token").read_text().strip())

        def connect():
            return stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=30))

        idle = [connect() for _ in range(150)]
        assert client.status() == 200
        assert idle[0].recv(1) == b""
        for _ in range(50):
            with connect() as garbled:
                garbled.sendall(b"not http\r\n\r\n")
                garbled.recv(1000)
        server.kill()
        assert len(server.stderr.readlines()) <= 20
