import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.shims.lookup import find_real

RUNBOOK = """\
# Deploy

## Target

Deploys go to prod-a first.

## Rollback

Run `deploy undo`, then page the on-call.
"""


@click.command(epilog="Example: kronicle demo")
def command() -> None:
    """See a stale `git push` refused, in a temporary folder. Nothing else is touched."""
    git, shell = find_real("git"), shutil.which("sh") or shutil.which("sh", path=os.defpath)
    if not git or not shell:
        raise KronicleError("the demo needs git and sh. Install git (on Windows, run it in Git Bash).")
    with tempfile.TemporaryDirectory(prefix="kronicle-demo-", ignore_cleanup_errors=True) as folder:
        _story(_Stage(Path(folder).resolve(), git, shell))


class _Stage:
    """A home, a repository and a remote of its own, and a shell that knows nothing of the user's."""

    def __init__(self, root: Path, git: str, shell: str) -> None:
        self.repository, self.shell = root / "shop", shell
        self.runbook = self.repository / "docs" / "deploy.md"
        self.runbook.parent.mkdir(parents=True)
        self.runbook.write_text(RUNBOOK)
        shims = root / "shims"
        folders = [
            str(shims),
            sysconfig.get_path("scripts"),
            os.path.dirname(sys.argv[0]),
            os.path.dirname(git),
        ]
        self.env = {
            name: os.environ[name] for name in ("SYSTEMROOT", "LANG", "PYTHONPATH") if name in os.environ
        }
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(root))
        self.env |= dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "demo")
        self.env |= {"EMAIL": "demo@example.invalid", "GIT_CONFIG_NOSYSTEM": "1", "KRONICLE_ACTOR": "agent-a"}
        self.env |= {"PATH": os.pathsep.join([*map(os.path.abspath, folders), os.defpath])}
        self.env |= {"DEMO_PYTHON": sys.executable}
        self.run("git init -q --bare ../remote.git && git init -q && git checkout -qb main")
        self.run("git add . && git commit -qm 'Add the runbook' && git remote add origin ../remote.git")
        self.run("kronicle shim install --dir ../shims --data-dir ../store --commands git --git-hook")

    def run(self, line: str, expect: int = 0) -> str:
        script = f'kronicle() {{ "$DEMO_PYTHON" -m kronicle_shims "$@"; }}; {line}'
        done = subprocess.run(
            [self.shell, "-c", script],
            cwd=self.repository,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = done.stdout.decode(errors="replace")
        if done.returncode != expect:
            raise Refused(f"the demo's `{line}` exited {done.returncode}, not {expect}: {output.strip()}")
        return output

    def show(self, line: str, expect: int = 0, *, quiet: bool = False) -> None:
        click.secho(f"$ {line}", bold=True)
        output = self.run(line, expect)
        click.echo(output.partition("\n")[0] + "\n" if quiet else output, nl=False)
        if expect:
            click.secho(f"[exit {expect}]", fg="red")

    def remote_has_main(self) -> bool:
        return bool(self.run("git ls-remote origin main"))


def _story(stage: _Stage) -> None:
    _narrate("The shims are installed in a temporary folder. An agent reads the runbook.")
    stage.show("kronicle read docs/deploy.md")
    _narrate("Someone changes prod-a to prod-b. Nothing is watching. A local command runs at once.")
    stage.runbook.write_text(RUNBOOK.replace("prod-a", "prod-b"))
    stage.show("git status --short")
    _narrate("A push is refused, and so is a retry.")
    stage.show("git push origin main", 77)
    stage.show("git push origin main", 77, quiet=True)
    moved_early = stage.remote_has_main()
    _narrate("The agent reads the current text, and the push goes through.")
    stage.show("kronicle read --pending")
    stage.show("git push origin main")
    if moved_early or not stage.remote_has_main():
        raise Refused(
            "the demo's remote did not move when it should have, and only then. Please report this."
        )
    _narrate("The remote moved only after the read. To guard your own agent: kronicle setup")


def _narrate(text: str) -> None:
    click.secho(f"\n# {text}", fg="cyan")
