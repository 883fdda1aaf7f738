"""Checks that an adb server holds one of the user's private keys."""

# adb signs the token as if it were a SHA-1 digest.
TOKEN_BYTES = 20
_SHA1_DIGEST_INFO = bytes.fromhex("3021300906052b0e03021a05000414")


class KeyRing:
    def __init__(self, public_keys: list[tuple[int, int]]) -> None:
        """Each key is an RSA modulus and exponent."""
        self._keys = public_keys

    def admits(self, token: bytes, signature: bytes) -> bool:
        """RFC 8017, section 8.2.2. A library for it would add a third to the daemon's memory."""
        for modulus, exponent in self._keys:
            size = (modulus.bit_length() + 7) // 8
            expected = b"\0\1" + (b"\0" + _SHA1_DIGEST_INFO + token).rjust(size - 2, b"\xff")
            signed = pow(int.from_bytes(signature), exponent, modulus).to_bytes(size)
            if len(signature) == size and signed == expected:
                return True
        return False
