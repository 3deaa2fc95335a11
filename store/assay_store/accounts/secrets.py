"""The random strings that stand for a session, a device, a link or a token."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> bytes:
    """With 256 random bits there is nothing to guess, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
