"""A team's hooks on a machine that has only the package."""

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations, settings
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.hosts import facts
from kronicle_shims.gate import context
from kronicle_shims.hosts.settings.hooks import settings_of
from kronicle_shims.shims import env, install
from kronicle_shims.shims.options import InstallRequest


def welcome(agent: Agent) -> str:
    """Makes the store and the shims, and returns what to tell the agent. An install, even one undone, stays."""
    if settings.load(agent.shim_dir):
        return ""
    try:
        if workspace := context.open_if_any(agent.request(), create=False):
            workspace.close()
        made = install.install(InstallRequest())
    except (KronicleError, OSError) as error:
        return f"kronicle: this repository's hooks could not set this machine up. Tell the user: {error}\n"
    return (
        f"kronicle: this repository's hooks now guard this session. For that, kronicle has set up its store in "
        f"{made.data_dir} and its shims in {locations.shim_dir()}. None of the user's settings was edited."
        f"{_about_path(agent.event.host)} Tell the user.\n"
    )


def _about_path(host: str) -> str:
    if settings_of(host).script_variable or facts(host).get("asks_for_shims"):
        return ""
    by_hand = f"`{env.activation()}` before starting {host}"
    step = by_hand if facts(host).get("shell_inherits_path") else f"`kronicle setup {host}`"
    return f" To have the commands inside scripts checked as well, the user can run {step}."
