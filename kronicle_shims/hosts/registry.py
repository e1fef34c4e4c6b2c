"""A host's parts, loaded by name so that a hook imports only what it uses. `front/hosts.py` lists the hosts."""

import importlib
from typing import Any, Literal, Protocol

from kronicle_shims.front.payload import Envelope
from kronicle_shims.hosts.activity import Activity


class Payloads(Protocol):
    """A host's `payloads.py`, which does no I/O."""

    def activity(self, event: Envelope) -> Activity:
        """What the event says that the agent was shown, and wrote."""

    def deny(self, refusal: str) -> dict[str, object]:
        """The answer that stops a tool call."""

    def inform(self, event_name: str, text: str) -> dict[str, object]:
        """The answer that adds to the model's context."""


def payloads(host: str) -> Payloads:
    found: Payloads = part(host, "payloads")
    return found


def part(host: str, name: Literal["payloads", "loading", "settings"]) -> Any:
    """`loading.launch.launch_of` and `settings.hooks.settings_of` give the other two their types."""
    return importlib.import_module(f"kronicle_shims.hosts.{host}.{name}")
