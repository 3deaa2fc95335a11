"""What a message of the v2 API holds: one post, a page of them, or a notice."""

from collections.abc import Iterator, Sequence

from msgspec import Raw, Struct

from assay.errors import InputError
from assay.formats import x_notices
from assay.formats.decoding import Fields, Message, decode, encode, missing, within
from assay.formats.events import Event, Notice
from assay.formats.x_v2.posts import Included, post_of
from assay.formats.x_v2.records import Includes, Response, Tweet

_POST_KEYS = {
    *("edit_history_tweet_ids", "referenced_tweets", "note_tweet", "public_metrics", "__twarc"),
    *("edit_history_post_ids", "referenced_posts", "note_post", "reply_settings"),
}
_ITEM_KEYS = {"kind", "title", "url", "client"}
_PROBLEM_KEYS = {"title", "detail", "type"}
_NO_POST = Tweet()


class _UnreadPage(Struct):
    data: list[Raw]
    includes: Includes[Raw, Raw] | None = None


def is_response(fields: Fields) -> bool:
    return "text" not in fields and (
        "data" in fields
        or "errors" in fields
        or b'"result_count"' in bytes(fields.get("meta", b""))
        or fields.keys() >= _PROBLEM_KEYS
    )


def is_post(fields: Fields) -> bool:
    """A post outside its response. Like an Item it has `text` and `author`, so the rest decides."""
    author = bytes(fields.get("author", b""))
    if b'"followers"' in author or b'"screen_name"' in author:
        return False
    if b'"public_metrics"' in author or ("author_id" in fields and b'"username"' in author):
        return True
    return _ITEM_KEYS.isdisjoint(fields) and (
        not _POST_KEYS.isdisjoint(fields) or ("author_id" in fields and "conversation_id" in fields)
    )


def read_post(raw: Message, _: Fields) -> Sequence[Event]:
    return [post_of(decode(raw, Tweet), Included(None))]


def read_response(raw: Message, fields: Fields) -> Iterator[Event]:
    """`errors` beside `data` only say what could not be included, and cost no post."""
    response = decode(raw, Response)
    data, included = response.data, Included(response.includes)
    if not data:
        yield Notice(_without_data(fields))
        return
    for index, tweet in enumerate(data if isinstance(data, list) else [data]):
        try:
            # A compliance event has none of a post's fields.
            if tweet is data and tweet == _NO_POST:
                inner = decode(fields["data"], dict[str, Raw])
                if x_notices.is_notice(inner):
                    yield from x_notices.read_notice(fields["data"], inner)
                    return
            yield post_of(tweet, included)
        except InputError as error:
            raise within("data" if tweet is data else f"data[{index}]", error) from error


def separate_page(raw: Message, fields: Fields) -> Iterator[bytes]:
    """Each post of a page as the stream would send it. Nothing, if this is no page."""
    if not is_response(fields) or not bytes(fields.get("data", b"")).startswith(b"["):
        return
    response, unread = decode(raw, Response), decode(raw, _UnreadPage)
    included = Included(response.includes)
    records, sent = response.includes or Includes(), unread.includes or Includes()
    as_sent = dict(zip(map(id, records.all_tweets), sent.all_tweets, strict=True))
    as_sent |= zip(map(id, records.users or ()), sent.users or (), strict=True)
    tweets = response.data if isinstance(response.data, list) else []
    for tweet, data in zip(tweets, unread.data, strict=True):
        needed = zip(("tweets", "users"), map(id, included.credit(tweet)), strict=True)
        includes = {name: [as_sent[record]] for name, record in needed if record in as_sent}
        yield encode({"data": data, "includes": includes})


def _without_data(fields: Fields) -> str:
    if "errors" not in fields and "detail" not in fields:
        if "meta" not in fields and bytes(fields["data"]) == b"null":
            raise missing("data")
        return "empty_page"
    problems = bytes(fields.get("errors", fields.get("type", b"")))
    return "disconnect" if b"operational-disconnect" in problems else "error"
