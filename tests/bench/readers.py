"""A passing check and an ordinary hook, while three other agents keep reading in the same store."""

import contextlib
import itertools
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.bench.check import apply
from tests.bench.host_hook import Session
from tests.bench.stores import prose
from tests.bench.timing import BARE, Run, compare, interleave
from tests.support.sandbox import KRONICLE

ROUNDS = 300


def run(root):
    session = Session(root)
    project = session.project
    bare, check, hook = Run(BARE, project.sandbox.env, root), apply(project), session.before("ls -l")
    with others_reading(project):
        interleave(bare, check, hook, rounds=ROUNDS)
        checks = share_of_the_front(project, "/dev/null", "check", "shim", "terraform", "apply")
        hooks = share_of_the_front(project, hook.stdin, "hook", "claude")
    busy = "while 3 agents read"
    compare(f"A passing check {busy} ({checks:.1%} by the front)", check, "bare Python", bare, 2)
    compare(f"A host hook {busy} ({hooks:.1%} by the front)", hook, "bare Python", bare, 1.6)


def share_of_the_front(project, stdin, *words):
    argv = [*BARE[:3], "-X", "importtime", project.sandbox.shims / ".kronicle/launch.py", *words]
    answered = 0
    for _ in range(ROUNDS):
        with open(stdin) as given:
            done = subprocess.run(
                argv, stdin=given, cwd=project.path, env=project.sandbox.env, capture_output=True
            )
        answered += b"sqlite3" not in done.stderr
    return answered / ROUNDS


@contextlib.contextmanager
def others_reading(project):
    """Each reads a new version of a file of its own, again and again."""
    stop = threading.Event()

    def keep_reading(number):
        for version in itertools.takewhile(lambda _: not stop.is_set(), range(100_000)):
            path = project.write(f"theirs/{number}.md", prose(version))
            env = {**project.sandbox.env, "KRONICLE_ACTOR": f"other-{number}"}
            subprocess.run(
                [KRONICLE, "read", path], cwd=project.path, env=env, capture_output=True, check=True
            )

    with ThreadPoolExecutor() as pool:
        reading = [pool.submit(keep_reading, number) for number in range(3)]
        try:
            yield
        finally:
            stop.set()
    for agent in reading:
        agent.result()
