"""Grid search: fits a member with each choice of settings, and keeps the best on unseen rows."""

import logging
from dataclasses import replace

import msgspec

from assay_training.members import FittedMember, MemberTrainer
from assay_training.merit import merit
from assay_training.vocabulary import EmptyVocabularyError

log = logging.getLogger(__name__)


def train_best(trainer: MemberTrainer) -> FittedMember | None:
    """Of equally good choices, the first. None if the member has too little to learn from."""
    if not trainer.has_rows():
        log.info("Skipped `%s`: too few rows are of its kind, or have its fields.", trainer.name)
        return None
    try:
        return _search(trainer)
    except EmptyVocabularyError as error:
        log.info("Skipped `%s`: %s.", trainer.name, error)
        return None


def _search(trainer: MemberTrainer) -> FittedMember:
    member = trainer.member
    if not member.grid:
        return trainer.train()
    best = None
    for choice in member.choices():
        one = msgspec.structs.replace(member, model=member.model.varied(choice), grid={})
        candidate = replace(trainer, member=one)
        found = merit(*candidate.trial(), member.miss_penalty)
        if best is None or found > best[0]:
            best = found, choice, candidate
    assert best is not None
    _, choice, candidate = best
    return candidate.train()._replace(chosen=choice)
