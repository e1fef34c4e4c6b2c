"""A real PostgreSQL on a free loopback port. It works outside pytest too: `with running() as server:`."""

import contextlib
import glob
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from tests.support.programs import need, slow

USER, PASSWORD = "fleet", "tiger-Lily-4417"
_START_SECONDS = 120


class Postgres:
    """Its `log` has every statement that it was sent, if it was made with `log_statements`."""

    def __init__(self, folder, *, log_statements=False):
        self.folder = Path(folder)
        self.log = self.folder / "server.log"
        self._process = None
        self._numbers = itertools.count()
        self.port = _free_port()
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "shared_buffers": "32MB",
            "log_statement": "all" if log_statements else "none",
        }
        self._as_owner = {"cwd": self.folder, "env": {"PATH": "/usr/bin:/bin"}, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as_owner.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        options = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8"]
        initdb = [_program("initdb"), *options, "--no-locale", "--no-sync", "data"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._as_owner)

    def url(self, database="postgres", password=PASSWORD):
        return f"postgresql://{USER}{f':{password}' if password else ''}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """The URL, with its password, of an empty database."""
        name = f"ledger_{next(self._numbers)}"
        sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def start(self):
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        with self.log.open("ab") as log:
            argv = [_program("postgres"), "-D", "data", *settings]
            self._process = subprocess.Popen(argv, stdout=log, stderr=log, **self._as_owner)
        _wait_for(self.url(), self._process, self.log)

    def stop(self):
        """As in a crash: no transaction finishes, and the next start recovers from the write-ahead log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
            self._process = None

    @contextlib.contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


@contextlib.contextmanager
def running(**options):
    # Not under pytest's folder, which only its owner can enter.
    folder = tempfile.mkdtemp(prefix="kronicle-postgres-")
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        server = Postgres(folder, **options)
        cleanup.callback(server.stop)
        server.start()
        yield server


@contextlib.contextmanager
def pooler(server, size=4):
    """PgBouncer in transaction mode, taking TLS alone. Gives what turns a URL of `server` into one through it."""
    port = _free_port()
    folder = server.folder / f"pooler-{port}"
    as_owner = {**server._as_owner, "cwd": folder}
    subprocess.run(["mkdir", folder], check=True, **server._as_owner)
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout key -out certificate"
    names = "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [need("openssl"), *request.split(), *names.split()], check=True, capture_output=True, **as_owner
    )
    settings = {
        "listen_addr": "127.0.0.1",
        "listen_port": port,
        "unix_socket_dir": "",
        "auth_type": "scram-sha-256",
        "auth_file": "users",
        "pool_mode": "transaction",
        "default_pool_size": size,
        "server_idle_timeout": 2 if size > 1 else 0,  # Or the pools of past tests would fill the server.
        "client_tls_sslmode": "require",
        "client_tls_key_file": "key",
        "client_tls_cert_file": "certificate",
    }
    lines = ["[databases]", f"* = host=127.0.0.1 port={server.port}", "[pgbouncer]"]
    lines += [f"{name} = {value}" for name, value in settings.items()]
    for name, text in (("ini", "\n".join(lines)), ("users", f'"{USER}" "{PASSWORD}"')):
        (folder / name).write_text(text + "\n")
        (folder / name).chmod(0o644)

    def through(url):
        return (
            url.replace(f":{server.port}/", f":{port}/")
            + f"?sslmode=verify-full&sslrootcert={folder}/certificate"
        )

    program = shutil.which("pgbouncer", path="/usr/sbin") or need("pgbouncer")
    with (folder / "log").open("ab") as log:
        process = subprocess.Popen([program, "ini"], stdout=log, stderr=log, **as_owner)
    try:
        _wait_for(through(server.url()), process, folder / "log")
        yield through
    finally:
        process.kill()
        process.wait()


def sql(url, statement):
    """Runs a statement behind kronicle's back, and returns any rows."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _wait_for(url, process, log):
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return sql(url, "SELECT 1")
        except psycopg.OperationalError:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-2000:]
            time.sleep(0.05)


def _program(name):
    """Debian keeps the server's programs off PATH."""
    slow()
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=None) or need(name)
