"""Timing whole processes, and printing the rows."""

import os
import random
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field

BARE = [sys.executable, "-I", "-S", "-c", "pass"]
# A child inherits its parent's peak memory, so a parent smaller than any check has to do the measuring.
_PEAK = "import os,sys; print(os.wait4(os.posix_spawn(sys.argv[1],sys.argv[1:],os.environ,file_actions=%r),0)[2][2])"
_QUIET = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]


@dataclass
class Timed:
    """Samples in milliseconds."""

    samples: list = field(default_factory=list, kw_only=True)

    @property
    def median(self):
        return statistics.median(self.samples)

    @property
    def p95(self):
        return sorted(self.samples)[round(0.95 * (len(self.samples) - 1))]


@dataclass
class Run(Timed):
    """One command. `before` runs ahead of each sample, untimed."""

    argv: list
    env: dict
    cwd: object
    expect: int = 0
    stdin: str = os.devnull
    before: object = None

    def once(self):
        self._prepare()
        actions = [(os.POSIX_SPAWN_OPEN, 0, str(self.stdin), os.O_RDONLY, 0), *_QUIET]
        argv = [str(word) for word in self.argv]
        start = time.perf_counter()
        status = os.waitpid(os.posix_spawn(argv[0], argv, self.env, file_actions=actions), 0)[1]
        elapsed = time.perf_counter() - start
        assert os.waitstatus_to_exitcode(status) == self.expect, (argv, status)
        return elapsed * 1000

    def peak_mib(self):
        self._prepare()
        argv = [*BARE[:-1], _PEAK % _QUIET, *map(str, self.argv)]
        peak = int(subprocess.run(argv, env=self.env, capture_output=True, check=True).stdout)
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)

    def _prepare(self):
        if self.before:
            self.before()
        os.chdir(self.cwd)


def interleave(*runs, rounds, warm_up=2):
    """Each round runs every one once, in a new order, so that noise falls on all alike."""
    order = random.Random(0)
    for number in range(warm_up + rounds):
        for run in order.sample(runs, len(runs)):
            elapsed = run.once()
            if number >= warm_up:
                run.samples.append(elapsed)


def compare(work, run, baseline_name, baseline, target=None, by="median"):
    def shown(timed):
        return f"{timed.median:.2f} ms (p95 {timed.p95:.2f})"

    ratio = getattr(run, by) / getattr(baseline, by)
    row(
        work + ("" if by == "median" else f", by {by}"),
        shown(run),
        f"{baseline_name}: {shown(baseline)}",
        ratio,
        target,
    )


def compare_memory(work, run, baseline_name, baseline, target):
    ours, theirs = run.peak_mib(), baseline.peak_mib()
    row(
        f"{work}, peak memory", f"{ours:.1f} MiB", f"{baseline_name}: {theirs:.1f} MiB", ours / theirs, target
    )


def row(work, measured, baseline, ratio, target):
    def times(value):
        return f"1/{1 / value:.0f}" if 0 < value < 0.1 else f"{value:.2f}x"

    goal = "none" if target is None else times(target) + ("" if ratio <= target else ", missed")
    print(f"| {work} | {measured} | {baseline} | {times(ratio)} | {goal} |", flush=True)
