"""Telling when two `origin` URLs name one repository.

A store holds a URL's `key`, which every release must spell alike, since the machines of a fleet upgrade one by one.
What is known of hosting services is therefore applied only in comparing keys.
"""

import os

from kronicle_shims import inputs

_DOORS = ("ssh", "altssh", "vs-ssh", "www")  # Each is a way in to the host that follows it.
_AZURE = ("dev.azure.com", "visualstudio.com")
_GERRIT = ("gerrit", "review", "googlesource")  # Over HTTPS, it wants `/a` from those who sign in.
_BITBUCKET_PREFIXES = (["scm"], ["bitbucket", "scm"], ["stash", "scm"], ["git", "scm"])


def key(url: str, root: str) -> str:
    """`git@host:a/b.git` and `https://token@host/a/b` both give `host/a/b`."""
    scheme, has_scheme, rest = url.partition("://")
    before_colon, colon, after_colon = url.partition(":")
    if has_scheme and scheme != "file":
        authority, _, path = rest.rpartition("@")[2].partition("/")
    elif not has_scheme and colon and "/" not in before_colon and len(before_colon) > 1:
        authority, path = before_colon.rpartition("@")[2], after_colon
    else:
        local = inputs.real_path(os.path.join(root, rest if has_scheme else url))
        return local.removesuffix(os.sep + ".git")
    return f"{authority.partition(':')[0]}/{path.strip('/').removesuffix('.git')}".lower()


def are_same(one: str, other: str) -> bool:
    return one != "" and other != "" and (one == other or _repository(one) == _repository(other))


def _repository(key: str) -> str:
    # A key from release 0.1.0 may still hold the comment and the quotes of its line in git's config.
    if os.path.isabs(key):
        return _before(key, " ;", "\t;", "\t#").removesuffix(os.sep + ".git")
    key = _before(key, ";", "#").replace('"', "").rstrip("/").removesuffix(".git")
    if "%" in key:
        from urllib.parse import unquote  # Slow to import, and seldom needed.

        key = unquote(key).lower()
    host, *path = key.split("/")
    door, _, behind = host.partition(".")
    if door in _DOORS and "." in behind:
        host = behind
    if host in _AZURE or host.endswith(".visualstudio.com"):
        host, path = _AZURE[0], _on_azure(host, path)
    elif path[:-2] in _BITBUCKET_PREFIXES and "gitlab" not in host:  # There, `scm` would be a group.
        path = path[-2:]
    elif path[:1] == ["a"] and any(word in host for word in _GERRIT):
        path = path[1:]
    return "/".join((host, *path))


def _on_azure(host: str, path: list[str]) -> list[str]:
    """Organisation, project and repository."""
    if host not in _AZURE:
        path = [host.partition(".")[0], *path]
    if "_git" not in path:
        return path[1:] if path[:1] == ["v3"] else path
    owners = [name for name in path[: path.index("_git")] if name != "defaultcollection"]
    # A repository that has its project's name may leave the project out.
    return [*[*owners, path[-1]][:2], path[-1]]


def _before(text: str, *marks: str) -> str:
    for mark in marks:
        text = text.partition(mark)[0]
    return text.rstrip()
