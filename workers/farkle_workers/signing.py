"""Signs calls as the Standard Webhooks spec says."""

import base64
import time
from binascii import b2a_base64
from collections.abc import Sequence
from hashlib import sha256
from zlib import crc32

from farkle_arena.tournament.keyed import Keyed

_NAMING_BYTES = 96  # The start of a body, which has the game's id and the number of the decision.


class Signer:
    """Signs with each of a bot's secrets. `scope` names the tournament, or whatever else the calls are for.

    A call's id is made of checksums of its scope and body, so it is the same whoever sends it again.
    """

    def __init__(self, secrets: Sequence[str], scope: str) -> None:
        self.secrets, self._scope = tuple(secrets), sha256(scope.encode()).hexdigest()[:16].encode()
        self._keys = [Keyed(base64.b64decode(secret.removeprefix("whsec_"))) for secret in secrets]

    def headers(self, body: bytes) -> bytes:
        """Their lines in a request."""
        call_id = b"msg_%s%08x%08x" % (self._scope, crc32(body[:_NAMING_BYTES]), crc32(body))
        now, signatures = b"%d" % time.time(), b""
        head = b"%s.%s." % (call_id, now)
        for key in self._keys:
            signatures += b" v1," + b2a_base64(key.digest(head, body), newline=False)
        return b"webhook-id: %s\r\nwebhook-timestamp: %s\r\nwebhook-signature:%s\r\n" % (
            call_id,
            now,
            signatures,
        )
