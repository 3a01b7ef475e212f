"""Content ids (CIDv1 of DAG-CBOR) and Ed25519 signatures. The libraries are slow to load, so they wait."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.locks import lock
from ax_tui.store.ledger import entries
from ax_tui.store.ledger.entries import Entry

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import (
        Ed25519PrivateKey,
        Ed25519PublicKey,
    )

_DID = "did:key:"


def key_file() -> Path:
    return paths.data_folder() / "diary.key"


def _key() -> Ed25519PrivateKey:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    if not key_file().exists():
        with lock("key"):
            if not key_file().exists():
                fresh = Ed25519PrivateKey.generate().private_bytes_raw()
                paths.write_private(key_file(), fresh.hex().encode(), durably=True)
    try:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key_file().read_text("ascii")))
    except ValueError:
        raise AxError(
            f"{paths.tilde(key_file())} is not a key. Restore it, or delete it to get a new one."
        ) from None


def own_signer() -> str:
    """This machine's public key, as a `did:key`."""
    from multiformats import multibase, multicodec

    public = multicodec.wrap("ed25519-pub", _key().public_key().public_bytes_raw())
    return _DID + multibase.encode(public, "base58btc")


def public_key(signer: str) -> Ed25519PublicKey | None:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from multiformats import multibase, multicodec

    if not (signer.startswith(f"{_DID}z6Mk") and len(signer) == 56):
        return None
    try:
        raw = multicodec.unwrap(multibase.decode(signer.removeprefix(_DID)))[1]
        return Ed25519PublicKey.from_public_bytes(raw)
    except (ValueError, KeyError):
        return None


def content_id(value: Any) -> str:
    import dag_cbor
    from multiformats import CID, multihash

    plain = msgspec.json.decode(msgspec.json.encode(value))
    return str(CID("base32", 1, "dag-cbor", multihash.digest(dag_cbor.encode(plain), "sha2-256")))


def sign(purpose: str, content: str) -> str:
    """The `purpose` keeps a signature on one thing from standing for another."""
    return _key().sign(f"ax {purpose} {content}".encode()).hex()


def is_signed(purpose: str, content: str, signer: str, signature: str) -> bool:
    from cryptography.exceptions import InvalidSignature

    if (key := public_key(signer)) is None:
        return False
    try:
        key.verify(bytes.fromhex(signature), f"ax {purpose} {content}".encode())
    except (InvalidSignature, ValueError):
        return False
    return True


def id_of_content(entry: Entry) -> str:
    content = msgspec.structs.asdict(entry)
    del content["id"], content["signature"]
    return content_id(content)


def sealed(entry: Entry) -> Entry:
    entry = msgspec.structs.replace(entry, signer=own_signer())
    own_id = id_of_content(entry)
    return msgspec.structs.replace(entry, id=own_id, signature=sign("entry", own_id))


def _was_redacted_to(entry: Entry, content: str) -> bool:
    """Only on the signed word of this machine, or of whoever wrote the entry here."""
    signers = {own_signer()} if entry.is_imported else {own_signer(), entry.signer}
    return any(
        isinstance(redacted := each.body.get("redacted"), dict)
        and redacted.get(entry.id) == content
        and each.signer in signers
        and id_of_content(each) == each.id
        and is_signed("entry", each.id, each.signer, each.signature)
        for each in entries.of_form("tombstone")
    )


def fault_in(entry: Entry) -> str | None:
    from dag_cbor.encoding.err import CBOREncodingError

    try:
        if (now := id_of_content(entry)) != entry.id and not _was_redacted_to(entry, now):
            return "its content does not match its id"
    except CBOREncodingError:
        return "its content cannot be encoded"
    is_genuine = is_signed("entry", entry.id, entry.signer, entry.signature)
    return None if is_genuine else "its signature is not its author's"
