import json
import os
import shlex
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
KUBECTL = """\
#!/bin/sh
context=$(cat ~/.kube/config)
case "$1 $2" in
"config view") printf '%s\\n' "$context" "https://$context.example" default ;;
"config use-context") echo "$3" >~/.kube/config && echo "Switched to context \\"$3\\"." ;;
get*) cat ~/clusters/"$context" ;;
delete*) : >~/clusters/"$context" && echo "$2 \\"$3\\" deleted from $context" ;;
esac
"""


@click.command(epilog="Example: kronicle demo")
@click.option("--cluster", is_flag=True, help="See a switched Kubernetes context instead, with stand-ins.")
def command(cluster: bool) -> None:
    """See a stale `git push` refused, in a temporary folder. Nothing else is touched."""
    git, shell = find_real("git"), shutil.which("sh") or shutil.which("sh", path=os.defpath)
    if not git or not shell:
        raise KronicleError("the demo needs git and sh. Install git (on Windows, run it in Git Bash).")
    with tempfile.TemporaryDirectory(prefix="kronicle-demo-", ignore_cleanup_errors=True) as folder:
        story = _cluster_story if cluster else _runbook_story
        story(_Stage(Path(folder).resolve(), git, shell))


class _Stage:
    """A home, a repository and a remote of its own, and a shell that knows nothing of the user's."""

    def __init__(self, root: Path, git: str, shell: str) -> None:
        self.home, self.repository, self.shell = root, root / "shop", shell
        self.runbook = self.repository / "docs" / "deploy.md"
        self.runbook.parent.mkdir(parents=True)
        self.runbook.write_text(RUNBOOK)
        shims = root / "shims"
        folders = [
            str(shims),
            str(root / "bin"),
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

    def install(self, flags: str) -> None:
        self.run(f"kronicle shim install --dir ../shims --data-dir ../store {flags}")

    def write(self, name: str, text: str) -> None:
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text, newline="\n")
        (self.home / name).chmod(0o700)

    def announce(self, line: str) -> None:
        """As an agent's host does before it runs a shell line."""
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "cwd": str(self.repository)}
        payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "demo", **call})
        self.run(f"printf %s {shlex.quote(payload)} | kronicle hook claude")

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


def _runbook_story(stage: _Stage) -> None:
    stage.install("--commands git --git-hook")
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


def _cluster_story(stage: _Stage) -> None:
    delete, clusters = "kubectl delete deployment web", ("clusters/staging", "clusters/prod")
    stage.write("bin/kubectl", KUBECTL)
    stage.write(".kube/config", "staging\n")
    for name in clusters:
        stage.write(name, "NAME   READY\nweb    3/3\n")
    stage.install("--commands kubectl")
    _narrate(
        "kubectl and its two clusters are stand-ins. An agent looks at staging, and its host's hook sees that."
    )
    stage.announce("kubectl get deployments")
    stage.show("kubectl get deployments")
    _narrate("In another terminal, someone switches to prod. No document has changed.")
    stage.show("kubectl config use-context prod")
    _narrate("The agent's delete would land on prod, and is refused.")
    stage.show(delete, 77)
    before = [bool((stage.home / name).read_text()) for name in clusters]
    _narrate(
        "The agent reads where kubectl points now. It switches back, which is its own doing, and goes on."
    )
    stage.show("kronicle read --pending")
    stage.announce("kubectl config use-context staging")
    stage.show("kubectl config use-context staging")
    stage.show(delete)
    if (before, [bool((stage.home / name).read_text()) for name in clusters]) != (
        [True, True],
        [False, True],
    ):
        raise Refused("the demo's delete did not land on staging alone, after the read. Please report this.")
    _narrate("prod was never touched. To guard your own agent: kronicle setup")


def _narrate(text: str) -> None:
    click.secho(f"\n# {text}", fg="cyan")
