"""Payloads with the right keys and the wrong everything else."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.payload import START, envelope_of, parse_payload
from kronicle_shims.hosts.respond import Responder
from kronicle_shims.hosts.start import StartResponder
from tests.support.host_payloads import AGENTS
from tests.support.programs import stress_count

ODD = [
    None,
    True,
    -1,
    0,
    10**30,
    1.5,
    "",
    "\0",
    "\ud800",
    "{",
    "/",
    "..",
    "x" * 5000,
    "docs",
    [],
    [[]],
    [1, "a"],
    {},
]


@given(st.text() | st.text('{}[]":,\\ud80 a1'))
def test_any_text_is_a_payload_or_a_value_error(text):
    try:
        payload = parse_payload(text)
    except ValueError:
        return
    assert envelope_of("claude", payload) is None


def spoiled(value, chance):
    if chance.random() < 0.08:
        return chance.choice(ODD)
    if isinstance(value, dict):
        return {key: spoiled(item, chance) for key, item in value.items() if chance.random() > 0.04}
    if isinstance(value, list):
        return [spoiled(item, chance) for item in value]
    if isinstance(value, str) and value and chance.random() < 0.08:
        cut = chance.randrange(len(value))
        return value[:cut] + chance.choice(["", "\0", "\ud800", "\n", "'"]) + value[cut + 1 :]
    return value


def real_payloads(project):
    sent = []
    for kind in AGENTS:
        agent = kind(project)
        agent.send = lambda payload, host=kind.host: sent.append((host, payload)) or {}
        project.write("docs/a.md", "# A\n\nOne.\n")
        agent.start()
        agent.before("cd docs && git push")
        agent.after("cat docs/a.md; head -n 2 docs/a.md; kronicle read docs/a.md", "# A\n\nOne.\n")
        agent.read("docs/a.md")
        agent.read("docs/a.md", 1, 2)
        agent.edit("docs/a.md", "One.", "Two.")
        agent.end()
    return sent


@pytest.mark.stress
def test_no_spoiled_payload_crashes_an_adapter_or_damages_the_store(guarded, monkeypatch):
    for name, value in {**guarded.sandbox.env, "KRONICLE_ACTOR": ""}.items():
        monkeypatch.setenv(name, value)
    chance, payloads = random.Random(5), real_payloads(guarded)
    for _ in range(stress_count(600, 30_000)):
        host, fields = chance.choice(payloads)
        text = json.dumps({key: spoiled(value, chance) for key, value in fields.items()})
        payload = parse_payload(text)
        event = envelope_of(host, payload)
        responder = StartResponder if event and event.kind == START else Responder
        try:
            fault = event and responder(Agent(event, None), 10).respond().fault
        except KronicleError:
            continue
        assert fault is None, text
    guarded.kronicle("verify-chain").ok()
