"""Tells readers apart for a day, without keeping who they are."""

import hmac
import secrets
import time

from assay_store import settings
from assay_store.database import Database

_SETTING = "reader_salt"
_SALT_SECONDS = 24 * 3600


def report_key(database: Database, reader: str, wording: bytes) -> str:
    """The same for one reader and one text, in every server, until the salt is replaced.

    A plain hash of an address can be reversed by trying them all. This one cannot, once its salt
    is gone. The text's key is in it so that one reader's reports cannot be linked.
    """
    signed = wording + reader.encode(errors="replace")
    return f"report:{hmac.digest(_salt(database), signed, 'sha256').hex()}"


def _salt(database: Database) -> bytes:
    with database.reading() as connection:
        salt, until = settings.read(connection, _SETTING, ("", 0))
    if until <= time.time():
        with database.writing() as connection:
            # Another server may have replaced it meanwhile.
            salt, until = settings.read(connection, _SETTING, ("", 0))
            if until <= time.time():
                salt = secrets.token_hex()
                settings.write(connection, _SETTING, (salt, time.time() + _SALT_SECONDS))
    return bytes.fromhex(salt)
