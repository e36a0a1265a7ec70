"""HMAC-SHA-256 for many texts under one key, as the dice and the signatures of calls need it."""

from hashlib import sha256

_BLOCK_BYTES = 64
_INNER_PAD, _OUTER_PAD = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))


class Keyed:
    """It keeps the two keyed hashes (RFC 2104, section 4), which is quicker than copying an `hmac`.

    Every text is taken to follow `prefix`.
    """

    def __init__(self, key: bytes, prefix: bytes = b"") -> None:
        key = (sha256(key).digest() if len(key) > _BLOCK_BYTES else key).ljust(_BLOCK_BYTES, b"\0")
        self._inner = sha256(key.translate(_INNER_PAD) + prefix)
        self._outer = sha256(key.translate(_OUTER_PAD))

    def digest(self, text: bytes, rest: bytes = b"") -> bytes:
        """A long text is given in two parts, rather than copied to join them."""
        inner, outer = self._inner.copy(), self._outer.copy()
        inner.update(text)
        if rest:
            inner.update(rest)
        outer.update(inner.digest())
        return outer.digest()
