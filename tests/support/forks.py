"""Runs `kronicle` in a fork of a Python that has imported it, since importing is most of a command's cost.

Each command is still a process, with its own folder, environment, streams and exit status. What a fork cannot
show is a fault in start-up or in the order of imports, so KRONICLE_TEST_EXEC=1 starts every command afresh.
"""

import atexit
import contextlib
import gc
import importlib
import os
import pickle
import pkgutil
import select
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time

_LOCALE = {"LANG": "C.UTF-8"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "DYLD_")
_LIBRARIES = (
    "platformdirs",
    "rich.console",
    "rich.table",
    "cryptography.hazmat.primitives.asymmetric.ed25519",
)
# On macOS, the system's libraries do not survive a fork.
_ENABLED = sys.platform == "linux" and not os.environ.get("KRONICLE_TEST_EXEC")


class ForkServer:
    """It runs one command at a time, and ends when the process that started it does."""

    def __init__(self):
        self._busy = threading.Lock()
        self._process = self._channel = None

    def run(self, argv, cwd, env, typed, timeout):
        """As `subprocess.run`, or None if this command needs a fresh interpreter."""
        usual = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)} == _LOCALE
        if not (_ENABLED and usual and os.path.isdir(cwd) and self._busy.acquire(blocking=False)):
            return None
        try:
            return self._run(argv, os.path.abspath(cwd), env, typed, timeout)
        except BaseException:
            self._stop()  # Its next answer would belong to this command.
            raise
        finally:
            self._busy.release()

    def _run(self, argv, cwd, env, typed, timeout):
        if self._process is None:
            self._start()
        (stdin, feed), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        socket.send_fds(self._channel, [b"."], [stdin, stdout, stderr])
        for end in (stdin, stdout, stderr):
            os.close(end)
        _send(self._channel, (argv, cwd, env, _umask()))
        pid = _receive(self._channel)
        try:
            printed = _exchange(feed, typed, (out, err), timeout)
            if printed is None:
                raise subprocess.TimeoutExpired(argv, timeout)
            return subprocess.CompletedProcess(argv, _receive(self._channel), *printed)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            raise

    def _start(self):
        self._channel, theirs = socket.socketpair()
        with theirs:
            # Python builds sys.stdin and its kin for the kind of file that it finds, and a command gets pipes.
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            argv = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self._process = subprocess.Popen(argv, env=_LOCALE, cwd="/", pass_fds=[theirs.fileno()], **pipes)
        atexit.register(self._stop)

    def _stop(self):
        if self._process:
            self._channel.close()
            self._process.communicate()
            self._process = None


def _umask():
    with open("/proc/self/status") as status:  # os.umask would change it under other threads.
        return next(int(line.split()[1], 8) for line in status if line.startswith("Umask:"))


def _exchange(feed, typed, outputs, timeout):
    """Writes `typed` and reads the outputs to their ends, closing all. None if time runs out."""
    printed = {end: bytearray() for end in outputs}
    deadline = time.monotonic() + timeout
    with selectors.PollSelector() as waiting:
        waiting.register(feed, selectors.EVENT_WRITE)
        for end in outputs:
            waiting.register(end, selectors.EVENT_READ)
        try:
            while waiting.get_map():
                if time.monotonic() > deadline:
                    return None
                for key, _ in waiting.select(deadline - time.monotonic()):
                    if key.fd == feed:
                        try:
                            more = typed = typed[os.write(feed, typed[: select.PIPE_BUF]) :]
                        except BrokenPipeError:
                            more = b""
                    else:
                        printed[key.fd] += (more := os.read(key.fd, 65536))
                    if not more:
                        waiting.unregister(key.fd)
                        os.close(key.fd)
        finally:
            for end in waiting.get_map():
                os.close(end)
    return [bytes(text) for text in printed.values()]


def _send(channel, value):
    data = pickle.dumps(value)
    channel.sendall(len(data).to_bytes(4) + data)


def _receive(channel):
    size = int.from_bytes(channel.recv(4, socket.MSG_WAITALL))
    return pickle.loads(channel.recv(size, socket.MSG_WAITALL))


def _import_all():
    """But for what needs an extra, which is large and would make every fork slower."""
    package = importlib.import_module("kronicle_shims")
    names = [module.name for module in pkgutil.walk_packages(package.__path__, "kronicle_shims.")]
    for name in (*names, *_LIBRARIES):
        if not any(word in name for word in ("__main__", ".mcp", "postgres")):
            with contextlib.suppress(Exception):  # The command that needs the module will report it.
                importlib.import_module(name)
    gc.freeze()


def _fork_on_request(channel):
    """Returns only in a child, which has by then become the command's process."""
    while streams := socket.recv_fds(channel, 1, 3)[1]:
        argv, cwd, env, umask = _receive(channel)
        pid = os.fork()
        for number, stream in enumerate(streams):
            if pid == 0:
                os.dup2(stream, number)
            os.close(stream)
        if pid == 0:
            channel.close()
            os.chdir(cwd)
            os.umask(umask)
            os.environ.clear()
            os.environ.update(env)
            time.tzset()
            sys.argv = argv
            return
        _send(channel, pid)
        _send(channel, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def _leave(statuses):
    """The last step of an exit. It spares the teardown of every module, which copies most of a fork's memory."""
    if statuses and isinstance(statuses[0], int):
        gc.collect()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(statuses[0])


if __name__ == "__main__":
    statuses = []
    atexit.register(_leave, statuses)
    _import_all()
    _fork_on_request(socket.socket(fileno=int(sys.argv[1])))
    try:
        importlib.import_module("kronicle_shims.entry").main()
    except SystemExit as leaving:
        statuses.append(leaving.code)
        raise
