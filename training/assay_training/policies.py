"""Fits the combiner and the thresholds of each kind of item."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from assay.arrays import Floats, Mask, sigmoid
from assay.bundle import ExpertSpec, Policy, Thresholds
from assay.combiners import Combiner
from assay.ensemble import held_back
from assay.errors import InputError
from assay.figures import Figures, classification, share
from assay.item import KINDS, Kind
from assay_export.card import Finding
from assay_training.combiners.base import Scored
from assay_training.data import labels_of, set_names
from assay_training.members import FittedMember
from assay_training.recipe import Recipe
from assay_training.splits import FEWEST_TRAINING_ROWS, FEWEST_VALIDATION_ROWS, Splits, rarer_count

log = logging.getLogger(__name__)


class FittedPolicy(NamedTuple):
    policy: Policy
    # On the validation rows.
    figures: Figures
    findings: list[Finding]


def fit_policies(
    recipe: Recipe, members: Mapping[str, FittedMember], splits: Splits
) -> dict[Kind, FittedPolicy]:
    train, held = (
        Scored(opinions, labels_of(rows), set_names(rows))
        for opinions, rows in (
            ({name: member.out_of_fold for name, member in members.items()}, splits.train),
            ({name: member.validation for name, member in members.items()}, splits.validation),
        )
    )
    train_kinds, held_kinds = (
        np.array([row.item.inferred_kind for row in rows])
        for rows in (splits.train, splits.validation)
    )
    if not splits.validation:
        scored = ~np.any([member.passed_over for member in members.values()], axis=0)
        held, held_kinds = train.where(scored), train_kinds[scored]
    by_kind = {k: (train.where(train_kinds == k), held.where(held_kinds == k)) for k in KINDS}
    enough = {
        kind: (own_train, own_held)
        for kind, (own_train, own_held) in by_kind.items()
        if rarer_count(own_train.labels) >= FEWEST_TRAINING_ROWS
        and rarer_count(own_held.labels) >= FEWEST_VALIDATION_ROWS
    }
    if len(enough) < len(KINDS):
        commonest = max(KINDS, key=lambda kind: len(by_kind[kind][0].labels))
        log.info("Both kinds of item are judged alike: the rows are mostly of %ss.", commonest)
        enough = {commonest: (train, held)}
    policies = {kind: _fit_policy(recipe, members, *rows) for kind, rows in enough.items()}
    useless = [kind for kind, found in policies.items() if (found.figures["auc"] or 0) <= 0.5]
    if len(useless) == len(policies):
        raise InputError(
            "no bundle was written: on the validation rows the model is no better than chance. "
            "Check the labels, or train on more rows"
        )
    for kind in useless:
        log.warning("warning: for %ss the model is no better than chance.", kind)
    return policies


def _fit_policy(
    recipe: Recipe, members: Mapping[str, FittedMember], train: Scored, held: Scored
) -> FittedPolicy:
    specs = {name: member.spec for name, member in members.items()}
    combiner = recipe.combiner.fit(specs, train, held, recipe.false_alarms)
    of_author = [name for name, spec in specs.items() if spec.features.reads == "author"]
    rows = held.joined(train.where(recipe.false_alarms.counted_out_of_fold(train.sets)))
    scores, doubted = _as_served(combiner, specs, rows)
    alone = scores
    if len(of_author) < len(specs):
        alone, _ = _as_served(combiner, specs, rows.without(of_author))
    # An author can make an item uncertain, but it is flagged only if its text alone would be.
    by_text, by_all = (
        recipe.false_alarms.by_budget(some, rows.labels, rows.sets)
        for some in (np.minimum(scores, alone), scores)
    )
    by_budget = {
        budget: Thresholds(min(by_all[budget].uncertain, starts.flagged), starts.flagged)
        for budget, starts in by_text.items()
    }
    thresholds = by_budget[recipe.false_alarms.flagged]
    count = len(held.labels)
    figures = classification(held_back(scores, alone, thresholds)[:count], held.labels)
    figures["deferred_share"] = share(doubted[:count])
    findings = recipe.combiner.findings(held)
    return FittedPolicy(Policy(combiner, thresholds, by_budget), figures, findings)


def _as_served(
    combiner: Combiner, specs: Mapping[str, ExpertSpec], rows: Scored
) -> tuple[Floats, Mask]:
    """The scores when the deferred experts run only in doubt, and the rows that they run on."""
    deferred = [name for name in rows.opinions if specs[name].deferred]
    doubted = combiner.in_doubt(rows.without(deferred).opinions) & bool(deferred)
    consulted = {name: np.where(doubted, rows.opinions[name], np.nan) for name in deferred}
    return sigmoid(combiner.combine(rows.opinions | consulted)), doubted
