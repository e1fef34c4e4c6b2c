"""The Ed25519 key that signs receipts and checkpoints, and the public keys that a store has met."""

import base64
import hashlib
import os
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.store import creation
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

SIGNING_KEY = "signing.key"
META_PREFIX = "public_key:"


@dataclass(frozen=True)
class Signer:
    key_id: str
    public_key_pem: str
    _key: Ed25519PrivateKey

    def sign(self, value: object) -> str:
        return base64.b64encode(self._key.sign(canonical(value).encode())).decode()


def signer(data_dir: str) -> Signer:
    """The key is made on first use."""
    while not (found := existing_signer(data_dir)):
        key = Ed25519PrivateKey.generate()
        pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, serialization.NoEncryption())
        try:
            creation.publish(os.path.join(data_dir, SIGNING_KEY), pem)
        except OSError as error:
            raise KronicleError(
                f"cannot make a signing key in {data_dir}: {error.strerror}. Make that folder writable.",
                code="io",
            ) from None
    return found


def existing_signer(data_dir: str) -> Signer | None:
    path = os.path.join(data_dir, SIGNING_KEY)
    if not os.path.lexists(path):
        return None
    try:
        with open(path, "rb") as file:
            key = serialization.load_pem_private_key(file.read(10_000), None)
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise Refused(
            f"{path} is unreadable or damaged. Take it from a backup, or move it away to get a new key.",
            code="key_damaged",
        )
    pem = key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    return Signer(_id_of(key.public_key()), pem, key)


def public_key(workspace: Workspace, key_id: str) -> str | None:
    """This machine's key, one that signed a checkpoint, or one that came with an import."""
    own = existing_signer(workspace.data_dir)
    if own and own.key_id == key_id:
        return own.public_key_pem
    return next(filter(None, (remembered(store, key_id) for store in workspace.stores)), None)


def remembered(store: Store, key_id: str) -> str | None:
    pem = store.meta(META_PREFIX + key_id) if key_id.isprintable() else ""
    return pem if id_of(pem) == key_id else None


def remember(store: Store, public_key_pem: str) -> None:
    store.set_meta(f"{META_PREFIX}{id_of(public_key_pem)}", public_key_pem)


def id_of(public_key_pem: str) -> str | None:
    """None for what is not an Ed25519 public key."""
    key = _load(public_key_pem)
    return _id_of(key) if key else None


def is_signed(public_key_pem: str, value: object, signature: str) -> bool:
    key = _load(public_key_pem)
    if key is None:
        return False
    try:
        key.verify(base64.b64decode(signature, validate=True), canonical(value).encode())
    except (InvalidSignature, ValueError, TypeError, KronicleError):
        return False
    return True


def _load(public_key_pem: str) -> Ed25519PublicKey | None:
    try:
        key = serialization.load_pem_public_key(public_key_pem.encode())
    except (ValueError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, Ed25519PublicKey) else None


def _id_of(key: Ed25519PublicKey) -> str:
    der = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return f"ed25519-{hashlib.sha256(der).hexdigest()[:16]}"
