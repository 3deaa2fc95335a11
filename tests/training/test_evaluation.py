from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from assay import Scorer
from assay.ensemble import Ensemble
from assay_training.data import read_labelled
from assay_training.evaluation import evaluate
from tests.samples import labelled_rows, write_rows


@pytest.fixture
def rows(tmp_path):
    written = labelled_rows(60) + labelled_rows(20, seed=1, authors=False)
    path = write_rows(tmp_path / "rows.jsonl", [*written, {"text": "?", "label": "fake"}])
    return read_labelled([path])[path]


def with_experts(scorer, ensemble):
    return Scorer(scorer.manifest, ensemble, scorer.scope, scorer.placement)


def test_each_expert_reads_each_row_at_most_once(scorer, rows):
    readings = Counter()

    def counting(name, expert):
        def extract(items):
            readings.update((name, id(item)) for item in items)
            return expert.extract(items)

        return replace(expert, extract=extract)

    experts = {name: counting(name, expert) for name, expert in scorer.ensemble.experts.items()}
    evaluate(with_experts(scorer, Ensemble(experts)), rows)
    assert set(readings.values()) == {1}


def test_scores_are_those_of_the_whole_bundle_and_of_its_parts(scorer, rows):
    def scores(ensemble, some):
        verdicts = with_experts(scorer, ensemble).score(row.item for row in some)
        return pytest.approx([verdict.score or 0 for verdict in verdicts], abs=1e-6)

    found = evaluate(scorer, rows)
    assert found.scores == scores(scorer.ensemble, rows)
    assert found.text_alone == scores(scorer.ensemble.reading("text"), rows)
    assert found.author_alone[:60] == scores(scorer.ensemble.reading("author"), rows[:60])
    assert np.isnan(found.author_alone[60:]).all()
