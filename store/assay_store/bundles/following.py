"""Brings one process into line with the lineup."""

import logging
import time
from collections.abc import Callable

from assay import Scorer
from assay.errors import BundleError
from assay_store.bundles import lineup, registry
from assay_store.bundles.lineup import Lineup
from assay_store.bundles.processes import Status
from assay_store.bundles.shadow import Shadow
from assay_store.database import Database
from assay_store.errors import NotFoundError

log = logging.getLogger(__name__)

# A full disk or GPU may have room later.
_SECONDS_BETWEEN_TRIES = 60


class Follower:
    """A bundle is loaded and warmed up before `serve` gets it, and the old one serves meanwhile."""

    def __init__(
        self, database: Database, own: Scorer, serve: Callable[[Scorer], None], shadow: Shadow
    ) -> None:
        self._database, self._own, self._serve, self._shadow = database, own, serve, shadow
        self._loaded: dict[str, Scorer] = {}
        self._followed, self._followed_at = Lineup(), 0.0
        self.status = Status(own.model, own.model, own.placement.device)

    def follow(self) -> None:
        wanted = lineup.current(self._database)
        is_due = time.monotonic() - self._followed_at > _SECONDS_BETWEEN_TRIES
        if wanted == self._followed and not (self.status.failures and is_due):
            return
        failures: dict[str, str] = {}
        # The latest that loads, so that a restart does not undo the promotions before a bad one.
        latest_first = dict.fromkeys(reversed(wanted.promoted))
        live = next((model for model in latest_first if self._load(model, failures)), None)
        scorer = self._loaded[live] if live else self._own
        if live != self.status.promoted:
            self._serve(scorer)
            self._announce(scorer, is_promoted=live is not None)
        shadow = wanted.shadow if wanted.shadow and self._load(wanted.shadow, failures) else None
        self._shadow.candidate = (shadow, self._loaded[shadow]) if shadow else None
        self._loaded = {model: self._loaded[model] for model in (live, shadow) if model}
        self._followed, self._followed_at = wanted, time.monotonic()
        device = scorer.placement.device
        self.status = Status(self._own.model, scorer.model, device, live, shadow, failures)

    def _load(self, model: str, failures: dict[str, str]) -> bool:
        try:
            if model not in self._loaded:
                self._loaded[model] = registry.load(self._database, model, self._own.options)
        except (BundleError, NotFoundError) as error:
            failures[model] = str(error)
            if model not in self.status.failures:
                log.error("The bundle %s does not load, so it is not used: %s.", model, error)
        return model in self._loaded

    def _announce(self, scorer: Scorer, is_promoted: bool) -> None:
        if is_promoted:
            log.warning(
                "Model %s on %s. It is promoted, so it outranks %s, which this process was started "
                "with. To return to that, run `assay models rollback --all`.",
                *(scorer.model, scorer.placement, self._own.model),
            )
        else:
            log.info("Model %s on %s, as at the start.", scorer.model, scorer.placement)
