"""What the streams of Twitter and X send between posts. Each is an object with one telling key."""

from collections.abc import Sequence

from msgspec import Struct

from assay.formats.decoding import Fields, Message, decode, missing
from assay.formats.events import Event, Notice
from assay.formats.keys import Id, deletion

_KINDS = {
    "limit": "limit",
    "disconnect": "disconnect",
    "error": "error",
    **dict.fromkeys(("warning", "warn"), "warning"),
    **dict.fromkeys(("info", "friends", "friends_str"), "other"),
    # A post that is withheld or dropped can come back, so its verdict stays.
    **dict.fromkeys(("status_withheld", "withheld", "drop", "undrop"), "compliance"),
    **dict.fromkeys(("delete", "scrub_geo", "tweet_edit"), "compliance"),
    **dict.fromkeys(("user_delete", "user_undelete", "user_protect", "user_unprotect"), "account"),
    **dict.fromkeys(("user_suspend", "user_unsuspend", "user_withheld"), "account"),
    "user_profile_modification": "account",
}
# Added by the stream, or by the program that saved it.
_STAMPS = {"timestamp_ms", "__twarc"}


class _Deleted(Struct):
    id: Id = None
    id_str: str | None = None


class _Delete(Struct):
    status: _Deleted | None = None
    tweet: _Deleted | None = None
    favorite: _Deleted | None = None


class _DeleteNotice(Struct):
    delete: _Delete


def is_notice(fields: Fields) -> bool:
    if "text" in fields:
        return False
    names = fields.keys() - _STAMPS
    return len(names) == 1 and names <= _KINDS.keys()


def read_notice(raw: Message, fields: Fields) -> Sequence[Event]:
    [name] = fields.keys() - _STAMPS
    if name != "delete":
        return [Notice(_KINDS[name])]
    delete = decode(raw, _DeleteNotice).delete
    if post := delete.status or delete.tweet:
        field = "delete.status.id_str" if delete.status else "delete.tweet.id"
        return [deletion("x", post.id_str or post.id, field)]
    if delete.favorite is None:
        raise missing("delete.status")
    return [Notice("like")]
