"""Real servers on free loopback ports: the world that real tools change."""

import contextlib
import json
import secrets
import socket
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.programs import need

_START_SECONDS = 240


@dataclass
class Server:
    url: str
    token: str
    certificate: Path | None = None

    def get(self, path):
        """The body at `path`, asked for without any tool or shim. None if there is no such thing."""
        trust = ssl.create_default_context(cafile=self.certificate)
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
        )
        headers = {"Authorization": f"Bearer {self.token}"} if self.certificate else {}
        try:
            with opener.open(urllib.request.Request(self.url + path, headers=headers), timeout=30) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            if error.code == 404:
                return None
            raise


@contextlib.contextmanager
def kubernetes(folder):
    """kube-apiserver over etcd. It stores objects, and runs none."""
    etcd_port, peer_port, port = free_ports(3)
    etcd_url, peer_url = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{peer_port}"
    url = f"https://127.0.0.1:{port}"
    cluster = Server(url, secrets.token_hex(16), folder / "certificates/apiserver.crt")
    (folder / "tokens.csv").write_text(f"{cluster.token},tester,1,system:masters\n")
    (folder / "accounts.key").write_bytes(
        ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
    )
    etcd = [
        need("etcd"),
        "--data-dir=etcd",
        f"--listen-client-urls={etcd_url}",
        f"--advertise-client-urls={etcd_url}",
        f"--listen-peer-urls={peer_url}",
        f"--initial-advertise-peer-urls={peer_url}",
        f"--initial-cluster=default={peer_url}",
    ]
    api = [
        need("kube-apiserver"),
        f"--etcd-servers={etcd_url}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        "--cert-dir=certificates",
        "--token-auth-file=tokens.csv",
        "--service-cluster-ip-range=10.96.0.0/24",
        f"--service-account-issuer={url}",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
    ]
    with (
        running(etcd, folder, lambda: Server(etcd_url, "").get("/health")),
        running(api, folder, lambda: cluster.get("/api/v1/namespaces/default")),
    ):
        yield cluster


def kubeconfig(cluster):
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "users": [{"name": "test", "user": {"token": cluster.token}}],
            "clusters": [
                {
                    "name": "test",
                    "cluster": {"server": cluster.url, "certificate-authority": str(cluster.certificate)},
                }
            ],
        }
    )


@contextlib.contextmanager
def npm_registry(folder):
    """verdaccio with no uplinks. Anybody may publish, though npm insists on sending a token."""
    [port] = free_ports(1)
    registry = Server(f"http://127.0.0.1:{port}", "unused")
    config = {
        "storage": "./storage",
        "listen": f"127.0.0.1:{port}",
        "uplinks": {},
        "web": {"enable": False},
        "auth": {"htpasswd": {"file": "./htpasswd"}},
        "packages": {"**": {"access": "$all", "publish": "$all", "unpublish": "$all"}},
    }
    (folder / "verdaccio.yaml").write_text(json.dumps(config))
    argv = [need("node"), need("verdaccio"), "--config", folder / "verdaccio.yaml"]
    with running(argv, folder, lambda: registry.get("/-/ping") is not None):
        yield registry


def free_ports(count):
    with contextlib.ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextlib.contextmanager
def running(argv, folder, is_ready):
    log = folder / f"{Path(argv[0]).name}.log"
    env = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(is_ready):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-4000:]
            time.sleep(0.2)
        yield
    finally:
        process.kill()
        process.wait()


def _answers(is_ready):
    try:
        return is_ready()
    except OSError:
        return False
