"""Requests to X with the app's token.

Not with aiohttp, which discards what it has buffered when a connection breaks. X does not send
those posts again.
"""

import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse

import msgspec
from yarl import URL

from assay import AssayError
from assay_stream.feeds.endpoint import USER_AGENT, Endpoint
from assay_stream.feeds.reconnecting import DisconnectedError, UnreachableError
from assay_stream.feeds.x.problems import NETWORK_PAUSES, Problem, failure_of
from assay_stream.secrets import Secret

_PROBLEM_BYTES = 64 * 1024


@dataclass(frozen=True)
class Client:
    endpoint: Endpoint
    token: Secret
    stall_seconds: float

    def __post_init__(self) -> None:
        if not (self.endpoint.is_encrypted or self.endpoint.is_loopback):
            raise AssayError("the token would cross the network in the clear. Give an https --url")
        self._token()

    @contextmanager
    def request(self, url: URL, body: object = None) -> Iterator[HTTPResponse]:
        """A POST, if there is a body."""
        token = self._token()
        headers = {"Authorization": f"Bearer {token}", "User-Agent": USER_AGENT}
        content = None if body is None else msgspec.json.encode(body)
        if content:
            headers["Content-Type"] = "application/json"
        request = urllib.request.Request(str(url), content, headers)
        try:
            with self._opener().open(request, timeout=self.stall_seconds) as response:
                if response.status >= 300:
                    said = response.read(_PROBLEM_BYTES).replace(token.encode(), b"[token]")
                    raise failure_of(response.status, response.headers, Problem.read(said))
                yield response
        except urllib.error.URLError as error:
            cause = f"cannot reach X at {self.endpoint} ({error.reason})"
            raise UnreachableError(cause, NETWORK_PAUSES) from error
        except TimeoutError as error:
            cause = f"X sent nothing for {self.stall_seconds:g} s"
            raise DisconnectedError(cause, NETWORK_PAUSES) from error
        except (OSError, HTTPException) as error:
            # Its own words could quote a part of a post.
            cause = f"The connection to X broke ({type(error).__name__})"
            raise DisconnectedError(cause, NETWORK_PAUSES) from error

    def _token(self) -> str:
        token = self.token.require().strip()
        # http.client would quote a bad header in its error.
        if not re.fullmatch(r"[!-~]+", token):
            raise AssayError("the X token holds a space or an odd character. Give the token alone")
        return token

    def _opener(self) -> urllib.request.OpenerDirector:
        """With no handler for redirects, which could take the token elsewhere."""
        opener, proxy = urllib.request.OpenerDirector(), self.endpoint.proxy
        opener.add_handler(urllib.request.ProxyHandler({"https": proxy} if proxy else {}))
        opener.add_handler(urllib.request.HTTPSHandler())
        opener.add_handler(urllib.request.HTTPHandler())
        return opener
