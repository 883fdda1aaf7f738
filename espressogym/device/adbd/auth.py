"""Checks that an adb server holds one of the user's private keys."""

from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.serialization import load_pem_private_key

TOKEN_BYTES = SHA1.digest_size


class KeyRing:
    def __init__(self, key_files: list[Path]) -> None:
        keys = (
            # Validation guards signing and takes 50 ms. Only the public half is kept.
            load_pem_private_key(path.read_bytes(), None, unsafe_skip_rsa_key_validation=True)
            for path in key_files
        )
        self._keys = [key.public_key() for key in keys if isinstance(key, RSAPrivateKey)]

    def admits(self, token: bytes, signature: bytes) -> bool:
        """adb signs the token as if it were a SHA-1 digest."""
        for key in self._keys:
            with suppress(InvalidSignature):
                key.verify(signature, token, PKCS1v15(), Prehashed(SHA1()))
                return True
        return False
