"""Runs a recipe on labelled files, and keeps what it fitted in a run folder."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from assay import Item
from assay.bundle import DataFile, Manifest, file_hash
from assay.combiners.vote import Vote
from assay.errors import InputError
from assay_export.writer import FittedEnsemble
from assay_training import checkpoints
from assay_training.data import labels_of
from assay_training.feature_work import FeatureWork
from assay_training.findings import DISCLOSURE, findings_of
from assay_training.folds import typical_first
from assay_training.grid import train_best
from assay_training.leaks import leak_warnings
from assay_training.members import MemberTrainer
from assay_training.policies import FittedPolicy, fit_policies
from assay_training.progress import Progress, silent
from assay_training.recipe import Recipe
from assay_training.rows import Rows, read_rows
from assay_training.sources import Sources
from assay_training.splits import (
    FEWEST_VALIDATION_ROWS,
    Splits,
    make_splits,
    rarer_count,
    require_enough,
)

log = logging.getLogger(__name__)

_RESULT_FILE = "fitted.pickle"


def train(
    recipe: Recipe, sources: Sources, run: Path, progress: Progress = silent
) -> FittedEnsemble:
    """Called again with the same `run`, it goes on from what was saved there."""
    rows = read_rows(sources)
    require_enough([row for row in rows.train if row.fake is not None])
    warn_of_leaks(rows)
    fitted = fit(recipe, rows, run, progress)
    for finding in fitted.findings:
        if finding.title == DISCLOSURE:
            log.warning("warning: %s", finding.text)
    return fitted


def warn_of_leaks(rows: Rows) -> None:
    for warning in leak_warnings(rows.train, rows.validation or (), rows.test):
        log.warning("warning: %s", warning)


def fit(recipe: Recipe, rows: Rows, run: Path, progress: Progress = silent) -> FittedEnsemble:
    splits = make_splits(rows, recipe.folds, recipe.seed, recipe.languages, recipe.held_out)
    _require_scored_rows(recipe, splits)
    held = f"{len(splits.validation):,}" if splits.validation else "their out-of-fold scores"
    log.info("Training on %s rows, with %s for validation.", f"{len(splits.train):,}", held)
    works: dict[Path, FeatureWork] = {}
    trainers = [
        MemberTrainer(name, member, splits, recipe.seed, run, progress, works)
        for name, member in recipe.members.items()
    ]
    # A model that cannot be downloaded should stop the run now, not after the other members.
    for trainer in trainers:
        trainer.write_assets()
    (run / _RESULT_FILE).unlink(missing_ok=True)
    members = {}
    while trainers:
        trainer = trainers.pop(0)  # Popped, so that its features are freed before the next fit.
        if member := train_best(trainer):
            members[trainer.name] = member
    if all(member.spec.deferred for member in members.values()):
        raise InputError("the data has none of the fields or words that this recipe's members read")

    policies = fit_policies(recipe, members, splits)
    for name in [name for name in members if _has_no_vote(name, policies.values())]:
        log.info("Left `%s` out of the bundle: it has no weight in the vote.", name)
        del members[name]
    manifest = Manifest(
        name=recipe.name,
        experts={name: member.spec for name, member in members.items()},
        policies={kind: found.policy for kind, found in policies.items()},
        false_alarms=recipe.false_alarms.flagged,
        languages=recipe.languages,
        training_data=_data_files(splits),
        metrics={kind: found.figures for kind, found in policies.items()},
    )
    fitted = FittedEnsemble(
        manifest,
        {name: member.model for name, member in members.items()},
        {name: member.assets.relative_to(run) for name, member in members.items()},
        splits.scope,
        _parity_sample(splits, recipe.seed, recipe.checked_rows),
        recipe.notes,
        findings_of(recipe, members, policies),
    )
    checkpoints.save(run / _RESULT_FILE, fitted)
    return load_run(run)


def load_run(run: Path) -> FittedEnsemble:
    if not (run / _RESULT_FILE).is_file():
        raise InputError(f"{run} holds no finished run. Run `assay train` to its end first")
    fitted: FittedEnsemble = checkpoints.load(run / _RESULT_FILE)
    return replace(fitted, assets={name: run / path for name, path in fitted.assets.items()})


def _require_scored_rows(recipe: Recipe, splits: Splits) -> None:
    count = min(member.scored_folds or recipe.folds for member in recipe.members.values())
    scored = labels_of(splits.train)[
        np.isin(splits.folds, typical_first(splits.train, splits.folds)[:count])
    ]
    if not splits.validation and rarer_count(scored) < FEWEST_VALIDATION_ROWS:
        raise InputError(
            f"the scored folds hold fewer than {FEWEST_VALIDATION_ROWS} rows of one label. "
            "Raise `scored_folds`, or give a --val file or more rows"
        )


def _has_no_vote(name: str, policies: Iterable[FittedPolicy]) -> bool:
    combiners = (found.policy.combiner for found in policies)
    return all(isinstance(one, Vote) and not one.weights[name] for one in combiners)


def _data_files(splits: Splits) -> tuple[DataFile, ...]:
    train, held = (Counter(r.source for r in rows) for rows in (splits.train, splits.validation))
    return tuple(DataFile(p.name, file_hash(p), train[p], held[p]) for p in train + held)


def _parity_sample(splits: Splits, seed: int, count: int) -> list[Item]:
    """Validation rows, topped up with training rows; and some with authors, however rare."""
    random = np.random.default_rng(seed)
    items = [
        rows[index].item
        for rows in (splits.validation, splits.train)
        for index in random.permutation(len(rows))
    ]
    with_author = [item for item in items[count:] if item.author]
    return items[:count] + with_author[: count // 10]
