"""HTTP with one article a request, on 64 connections."""

from benchmarks.speed.contenders import WHOLE
from benchmarks.speed.results import Run, Section, compared, faster
from benchmarks.speed.servers import Setup, Traffic, timed
from benchmarks.speed.workloads import Workload

TRAFFIC = Traffic(64, 3, 5_000)
_PEERS = {"mosec": Setup("mosec", 8, 10), "LitServe": Setup("litserve", 8, 50)}


def measure(run: Run, articles: Workload) -> Section:
    found, note, worker = timed(run, articles, {WHOLE: Setup("assay"), **_PEERS}, TRAFFIC)
    best = max((found[name] for name in _PEERS), key=lambda peer: peer.rate)
    words = sum(len(row.item.wording.split()) for row in articles.rows) / len(articles.rows)
    table = compared(list(found.values()), "Articles/s")
    text = f"{len(articles.rows):,} articles, of {words:,.0f} words on average.\n\n{table}{note}"
    throughput = faster(f"HTTP, articles, against {best.name}", found[WHOLE], best, 3)
    return Section(text, [throughput, worker])
