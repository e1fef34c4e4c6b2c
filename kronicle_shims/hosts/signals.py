"""Runs a command as a child that gets each signal once, whoever sent it and to whom.

The child stays in our process group, so that the terminal and job control work as without us. A signal to the
group reaches it anyway, and only one to us alone must be passed on. Nothing in a signal tells which it was, so
a second child, the witness, waits in the group and is asked whether it got the signal too.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence

_WITNESS = """\
import os, signal
while asked := os.read(0, 1):
    got = asked[0] in signal.sigpending() and signal.sigwait(set(asked))
    os.write(1, b"y" if got else b"n")
"""
_SPREAD = 0.05  # Seconds. Some senders, such as systemd and `timeout`, signal one process after another.

if sys.platform == "win32":

    def run_child(argv: Sequence[str], program: str, env: dict[str, str]) -> int:
        signal.signal(signal.SIGINT, lambda *_: None)  # The console gives Ctrl-C to the child as well.
        return subprocess.call(argv, executable=program, env=env, close_fds=False)

else:
    _PASSED_ON = {
        signal.SIGINT,
        signal.SIGQUIT,
        signal.SIGTERM,
        signal.SIGHUP,
        signal.SIGUSR1,
        signal.SIGUSR2,
    }

    def run_child(argv: Sequence[str], program: str, env: dict[str, str]) -> int:
        """The exit code, or minus the signal that ended it. Afterwards these signals are ignored."""
        numbers = {number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*numbers, signal.SIGCHLD})
        signal.signal(signal.SIGCHLD, lambda *_: None)  # macOS may discard a signal that has no handler.
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        try:
            with _start_witness() as witness:
                early = signal.sigpending()
                child = subprocess.Popen(
                    argv,
                    executable=program,
                    env=env,
                    close_fds=False,
                    preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, mask),
                )
                while child.poll() is None:
                    got = signal.sigwait({*numbers, signal.SIGCHLD})
                    if got in numbers and (not _has_reached(child, witness, got) or got in early):
                        child.send_signal(got)
                    early.discard(got)
                witness.kill()
                return child.returncode
        finally:
            for number in numbers:
                signal.signal(number, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _start_witness() -> subprocess.Popen[bytes]:
        """It inherits the blocked signals. Its command line avoids our name, which `pkill -f` would match."""
        argv = [os.path.realpath(sys.executable), "-I", "-S", "-c", _WITNESS]
        pipe = subprocess.PIPE
        return subprocess.Popen(argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def _has_reached(child: subprocess.Popen[bytes], witness: subprocess.Popen[bytes], number: int) -> bool:
        time.sleep(_SPREAD)
        if not _got(witness, number):
            return False
        while number in signal.sigpending():  # Repeats, which the witness saw as one.
            signal.sigwait({number})
            _got(witness, number)
        try:
            return os.getpgid(child.pid) == os.getpgrp()
        except OSError:  # It has ended, or has a session of its own.
            return False

    def _got(witness: subprocess.Popen[bytes], number: int) -> bool:
        assert witness.stdin and witness.stdout
        witness.send_signal(signal.SIGCONT)  # A stopped one would never answer.
        try:
            witness.stdin.write(bytes([number]))
        except BrokenPipeError:
            return False
        return witness.stdout.read(1) == b"y"
