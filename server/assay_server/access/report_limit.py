"""Limits how fast each token, account or address can report, in this server."""

import time
from collections import OrderedDict

from aiohttp import web

from assay import limits
from assay_store.accounts.errors import ThrottledError
from assay_store.accounts.rates import Rate


class ReportLimit:
    def __init__(self, per_minute: int) -> None:
        self._rate = Rate(per_minute, 60 / per_minute)
        self._whole_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, reporter: str, now: float) -> None:
        whole_at = self._whole_at.setdefault(reporter, now)
        # Even when refused, so that the one who floods is the last to be forgotten.
        self._whole_at.move_to_end(reporter)
        if len(self._whole_at) > limits.MAX_REPORTERS:
            self._whole_at.popitem(last=False)
        if wait := self._rate.wait(whole_at, now):
            raise ThrottledError("reports", wait)
        self._whole_at[reporter] = self._rate.spend(whole_at, now)


REPORT_LIMIT = web.AppKey("report_limit", ReportLimit)


async def spend_report(app: web.Application, reporter: str) -> None:
    app[REPORT_LIMIT].spend(reporter, time.monotonic())
