"""Fills the cache with all that a run would otherwise stop to train or derive."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from benchmarks.speed import articles, costs, growth, recipes
from benchmarks.speed.contenders import ROUND_ITEMS
from benchmarks.speed.peers.fitting import fast_text_for, minilm_for, tfidf_for
from benchmarks.speed.results import Run
from benchmarks.speed.workloads import Workload

log = logging.getLogger(__name__)

# Beyond those of the rounds, for single calls and the like.
_SPARE_ITEMS = 8_000


def prepare(run: Run, workload: Workload) -> None:
    posts = run.rounds * run.sized(ROUND_ITEMS) + run.sized(_SPARE_ITEMS)
    steps: dict[str, Callable[[], object]] = {
        "posts": partial(workload.lines, posts),
        "scikit-learn": partial(tfidf_for, workload),
        "fastText": partial(fast_text_for, workload),
        "MiniLM": partial(minilm_for, workload),
    }
    if workload.name == "default":
        long = replace(workload, kind="article")
        steps |= {
            "articles": partial(long.lines, run.rounds * run.sized(articles.TRAFFIC.items)),
            "scikit-learn for articles": partial(tfidf_for, long),
            "evidence": partial(costs.evidence, workload.cache),
        }
        for count in map(run.sized, growth.POSTS):
            steps[f"{count:,} posts"] = partial(growth.many_posts, workload, count)
        for name in recipes.RECIPES:
            steps[name] = partial(recipes.trained_on_sample, name, workload, run.scratch)
    for name, step in steps.items():
        log.info("Preparing %s: %s.", workload.name, name)
        step()
