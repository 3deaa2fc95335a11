"""Links that a platform shows in short form."""

import re

_ADDRESS = re.compile(r"https?://\S+")
_START = re.compile(r"\A(https?://)?(www\.)?")


def is_address(url: str) -> bool:
    """Anything else, put in a link's place, would add words to the post."""
    return _ADDRESS.fullmatch(url) is not None


def spelt_out(label: str, url: str) -> str:
    """The address, if the label is a short form of it. Words that carry a link stay words."""
    if "." not in label or not is_address(url):
        return label
    shown, whole = _START.sub("", label).rstrip("/"), _START.sub("", url).rstrip("/")
    start = shown.removesuffix("...").removesuffix("…")
    is_short_form = "." in start and (
        shown == whole or (start != shown and whole.startswith(start))
    )
    return url if is_short_form else label
