"""Secrets come from the environment or a file: other users can read a command line."""

import os
from pathlib import Path
from typing import NamedTuple

from assay import AssayError


class Secret(NamedTuple):
    """Where a secret is. It is read for each connection, so that a rotated file takes effect."""

    variable: str
    file: Path | None = None

    def read(self) -> str | None:
        if self.file is None:
            return os.environ.get(self.variable) or None
        try:
            return self.file.read_text("utf-8-sig").rstrip("\r\n") or None
        except OSError as error:
            raise AssayError(f"cannot read the secret in {self.file}: {error.strerror}") from error
        except UnicodeError:
            # Its message would quote a byte of the secret.
            raise AssayError(f"{self.file} is not UTF-8 text. Save it as UTF-8") from None

    def require(self) -> str:
        if (secret := self.read()) is None:
            cause = f"{self.file} is empty" if self.file else f"{self.variable} is not set"
            raise AssayError(f"{cause}. Set {self.variable}, or {self.variable}_FILE to its file")
        return secret
