"""Machines that share one ledger: each has its own home, its own clone and its own actor."""

from tests.support.sandbox import Project, Sandbox


def origin(folder):
    """A bare repository with `runbook.md` in it."""
    return Sandbox(folder / "founder").project().add_origin()


def machine(folder, name, remote, url):
    sandbox = Sandbox(folder / name)
    sandbox.env.update(KRONICLE_ACTOR=name, KRONICLE_STORE=url, KRONICLE_SHIM_TIMEOUT="60")
    sandbox.run(["git", "clone", "-q", remote, "clone"]).ok()
    return Project(sandbox, sandbox.root / "clone")
