"""A repository that has a team's hooks, and its clones on other people's machines."""

from tests.support.sandbox import Project, Sandbox


def commit_team_files(project, *hosts):
    project.add_origin()
    project.kronicle("setup", "--team", *hosts).ok()
    project.run("git add . && git commit -qm team && git push -q").ok()


def clone(project, name="teammate"):
    """In a new HOME, with a remote of its own that has what the project's has."""
    sandbox = Sandbox(project.sandbox.root / name)
    sandbox.run(["git", "clone", "-q", "--bare", f"{project.path}.git", "remote.git"]).ok()
    sandbox.run("git clone -q remote.git repo").ok()
    return Project(sandbox, sandbox.root / "repo")
