"""An MCP server on loopback with one tool that reads and one that writes. It notes each call that it gets.

    python wiki_server.py CALLS.txt COMMAND...

It serves while the command runs, in the network namespace of the scripted model.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8098
URL = f"http://127.0.0.1:{PORT}/mcp"
_SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
_TOOLS = [{"name": name, "description": name, "inputSchema": _SCHEMA} for name in ("get_page", "put_page")]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "id" not in request:
            self.reply(202, b"")
            return
        result = self.answer(request["method"], request.get("params", {}))
        outcome = (
            {"error": {"code": -32601, "message": "no such method"}} if result is None else {"result": result}
        )
        self.reply(200, json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}).encode())

    def do_GET(self):
        self.reply(405 if self.path == "/mcp" else 404, b"")

    def answer(self, method, given):
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "wiki", "version": "1"}}
            return {"protocolVersion": given["protocolVersion"], **about}
        if method == "tools/call":
            print(given["name"], given["arguments"]["text"], file=self.server.calls, flush=True)
            return {"content": [{"type": "text", "text": f"the wiki answered {given['name']}"}]}
        return {"tools/list": {"tools": _TOOLS}, "ping": {}}.get(method)

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def main(calls_file, *command):
    with open(calls_file, "w") as calls, ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        server.calls = calls
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
