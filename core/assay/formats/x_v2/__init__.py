"""The X API v2: stream messages, pages, and posts as twarc2 flattens them."""

from assay.formats.x_v2.responses import (
    is_post,
    is_response,
    read_post,
    read_response,
    separate_page,
)

__all__ = [
    "EXPANSIONS",
    "TWEET_FIELDS",
    "USER_FIELDS",
    "is_post",
    "is_response",
    "read_post",
    "read_response",
    "separate_page",
]

# What a request must ask for, so that the reader gets all that it uses.
EXPANSIONS = ("author_id", "referenced_tweets.id", "referenced_tweets.id.author_id")
TWEET_FIELDS = (
    "author_id",
    "created_at",
    "edit_history_tweet_ids",
    "entities",
    "lang",
    "note_tweet",
    "referenced_tweets",
    "source",
)
USER_FIELDS = (
    "created_at",
    "description",
    "location",
    "public_metrics",
    "username",
    "verified",
    "verified_type",
)
