"""A scripted model on loopback that speaks the Anthropic, OpenAI Responses and Gemini APIs.

    unshare --net python mock_model.py STEPS.json REQUESTS.jsonl HOST-COMMAND...

It serves while the host runs. Each request that offers tools gets the next step: `{"tool": NAME, "input": {}}`
or `{"say": TEXT}`. A step's `meanwhile` is a shell line that somebody else runs just before the answer.
Its `apart` are the steps of a sub-agent that it starts. They answer the requests that do not hold that call.
With `advised`, its command is the remedy that the latest refusal gave.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8099  # The network namespace is this run's own.
URL = f"http://127.0.0.1:{PORT}"
DONE = {"say": "done"}


def anthropic(step, call_id):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    stop = {"stop_reason": "tool_use" if "tool" in step else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, call_id):
    call = {"call_id": f"call_{call_id}", "name": step.get("tool")}
    if "namespace" in step:
        call["namespace"] = step["namespace"]
    if "say" in step:
        text = {"type": "output_text", "text": step["say"]}
        item = {"type": "message", "role": "assistant", "id": f"msg_{call_id}", "content": [text]}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "input": step["input"], **call}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step["input"]), **call}
    usage = {"input_tokens": step.get("tokens", 1), "output_tokens": 0, "total_tokens": step.get("tokens", 1)}
    return [
        {"type": "response.created", "response": {"id": f"resp_{call_id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{call_id}", "usage": usage}},
    ]


def gemini(step, _call_id):
    call = {"name": step.get("tool"), "args": step.get("input")}
    part = {"functionCall": call} if "tool" in step else {"text": step["say"]}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


DIALECTS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        dialect = next((dialect for end, dialect in DIALECTS.items() if route.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        events = dialect(self.server.next_step(request), os.urandom(6).hex())
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self, steps, log):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.steps, self.log, self.lock = iter(steps), log, threading.Lock()
        self.starter, self.apart = "", iter(())

    def next_step(self, request):
        if not (request.get("tools") or '"additional_tools"' in json.dumps(request)):  # A title or a summary.
            return DONE
        with self.lock:
            if self.starter not in json.dumps(
                request.get("contents") or request.get("input") or request["messages"]
            ):
                return next(self.apart, DONE)
            print(json.dumps(request), file=self.log, flush=True)
            step = next(self.steps, DONE)
            if "advised" in step:
                advice = re.findall(r"\\n  (kronicle read --pending[^\\]*)", json.dumps(request))
                step["input"]["command"] = advice[-1]
            if "apart" in step:
                self.starter, self.apart = f'"name": "{step["tool"]}"', iter(step["apart"])
            if "meanwhile" in step:
                subprocess.run(step["meanwhile"], shell=True, check=True, stdout=sys.stderr)
            return step


def main(steps_file, log_file, *host_command):
    subprocess.run([os.environ.pop("MOCK_MODEL_IP"), "link", "set", "lo", "up"], check=True)
    with open(steps_file) as steps, open(log_file, "w") as log, Model(json.load(steps), log) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        return subprocess.run(host_command).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
