"""Getting the shims onto an agent's PATH."""

import os
from contextlib import suppress

from kronicle_shims import files
from kronicle_shims.front.hosts import HOSTS, facts
from kronicle_shims.front.locations import PRIVATE_FOLDER
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.shims import env, install, launcher, layout
from kronicle_shims.shims.options import InstallRequest
from kronicle_shims.shims.sh import quote_path

AGENT_SHELL = "KRONICLE_AGENT_SHELL"


def has_shims(shim_dir: str) -> bool:
    """A launcher that is not today's belongs to another Python."""
    is_current = read_text(layout.launcher(shim_dir)) == launcher.render(shim_dir).decode()
    return is_current and bool(layout.shimmed_tools(shim_dir))


def ensure_shims(shim_dir: str) -> None:
    if not has_shims(shim_dir):
        install.install(InstallRequest())


def path_script(shim_dir: str) -> str:
    return os.path.join(shim_dir, PRIVATE_FOLDER, "agent-path.sh")


def is_path_script(value: object) -> bool:
    """Whether it is that of any install."""
    return isinstance(value, str) and value.endswith(path_script(os.sep))


def write_path_script(shim_dir: str, kronicle: str) -> None:
    """A login shell can drop `kronicle` from PATH as well, and a refusal's advice needs it."""
    folder = os.path.join(shim_dir, PRIVATE_FOLDER, "bin")
    files.make_folders(folder)
    files.remove(os.path.join(folder, "kronicle"))
    with suppress(OSError):  # Windows may not allow links.
        os.symlink(kronicle, os.path.join(folder, "kronicle"))
        files.hand_to_folder_owner(os.path.join(folder, "kronicle"))
    session = "".join(f"${{{name}-}}" for host in HOSTS for name in facts(host)["session_variables"])
    script = f"""\
# `kronicle setup` writes this file, for agents' shells. Below a shim that the agent ran, PATH is the real tool's
# business. A shim that started the agent does not count, so the session's first shell notes the hops it came with.
case ${{{AGENT_SHELL}-}} in
"{session}|"*) ;;
*) export {AGENT_SHELL}="{session}|${{KRONICLE_SHIM_HOPS-}}" ;;
esac
if [ -z "${{KRONICLE_SHIM_HOPS-}}" ] || [ "$KRONICLE_SHIM_HOPS" = "${{{AGENT_SHELL}#*"|"}}" ]; then
  {env.SHELLS["sh"](shim_dir)}
  command -v kronicle >/dev/null || PATH="$PATH":{quote_path(folder)}
fi
"""
    files.write_atomic(path_script(shim_dir), os.fsencode(script), 0o644)
