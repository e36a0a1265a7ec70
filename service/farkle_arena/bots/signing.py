"""Signs calls as the Standard Webhooks spec says."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Sequence
from hashlib import sha256


def call_digest(scope: str, body: bytes) -> str:
    """A name for a call that is the same whoever sends the call again."""
    return sha256(scope.encode() + body).hexdigest()[:32]


def signature_headers(secrets: Sequence[str], message_id: str, body: bytes) -> str:
    """The header lines that sign a body with each of these secrets."""
    now = int(time.time())
    signed = f"{message_id}.{now}.".encode() + body
    digests = [hmac.digest(b64decode(secret.removeprefix("whsec_")), signed, "sha256") for secret in secrets]
    signatures = " ".join([f"v1,{b64encode(digest).decode()}" for digest in digests])
    return f"webhook-id: {message_id}\r\nwebhook-timestamp: {now}\r\nwebhook-signature: {signatures}\r\n"
