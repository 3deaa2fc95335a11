"""What the handlers share."""

from aiohttp import web

from assay_store.database import Database
from assay_store.live import LiveScorer

DATABASE = web.AppKey("database", Database)
LIVE = web.AppKey("live", LiveScorer)
