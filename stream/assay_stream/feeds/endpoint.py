"""A platform's address, and the way to it."""

import ipaddress
import urllib.request
from dataclasses import dataclass
from importlib.metadata import version
from typing import Self

from yarl import URL

from assay import AssayError

# X asks for the client's version.
USER_AGENT = f"assay/{version('assay')}"


@dataclass(frozen=True)
class Endpoint:
    url: URL

    @classmethod
    def of(cls, given: str, schemes: tuple[str, ...], default_path: str) -> Self:
        try:
            url = URL(given)
        except ValueError:
            url = URL()
        # The address is logged, so it must hold no password and is not quoted here.
        if url.scheme not in schemes or not url.host or url.user or url.password:
            raise AssayError(f"--url must look like {schemes[0]}://HOST{default_path}")
        return cls(url.with_path(default_path, keep_query=True) if url.path == "/" else url)

    def __str__(self) -> str:
        return str(self.url.with_query(None))

    @property
    def is_encrypted(self) -> bool:
        return self.url.scheme in ("https", "wss")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.url.host or "").is_loopback
        except ValueError:
            return self.url.host == "localhost"

    @property
    def proxy(self) -> str | None:
        """Only as a tunnel for TLS: a proxy can read any other request, and so its token."""
        if not self.is_encrypted or urllib.request.proxy_bypass(self.url.host or ""):
            return None
        return urllib.request.getproxies().get("https")
