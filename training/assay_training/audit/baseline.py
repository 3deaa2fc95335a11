"""The plain alternative: one linear SVM over TF-IDF of words, for all sets pooled."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import LinearSVC

from assay.arrays import Floats, sigmoid
from assay.features.cleaning import plain
from assay.item import KINDS
from assay_training.audit.outcomes import Outcomes
from assay_training.data import Example, labels_of, set_names
from assay_training.logistic import calibration
from assay_training.splits import Splits
from assay_training.thresholds import FalseAlarms


def baseline(splits: Splits, false_alarms: FalseAlarms, rows: Sequence[Example]) -> Outcomes:
    """With the recipe's rows and budget, and a calibration and thresholds for each kind."""
    words = TfidfVectorizer(preprocessor=plain, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    vectors = words.fit_transform([row.item.wording for row in splits.train])
    known = labels_of(splits.train)
    model = LinearSVC(random_state=0).fit(vectors, known)
    folds = PredefinedSplit(splits.folds)
    out_of_fold = cross_val_predict(model, vectors, known, cv=folds, method="decision_function")
    extra = np.flatnonzero(false_alarms.counted_out_of_fold(set_names(splits.train))).tolist()

    def margins(some: Sequence[Example]) -> Floats:
        return np.asarray(model.decision_function(words.transform(r.item.wording for r in some)))

    scores, given = np.zeros(len(rows)), np.empty(len(rows), object)
    for kind in KINDS:
        own = [index for index, row in enumerate(rows) if row.item.inferred_kind == kind]
        if not own:
            continue
        held = [row for row in splits.validation if row.item.inferred_kind == kind]
        held = held or splits.validation
        on_held = margins(held)
        scale, offset = calibration(on_held, labels_of(held))
        more = [index for index in extra if splits.train[index].item.inferred_kind == kind]
        counted = held + [splits.train[index] for index in more]
        on_counted = sigmoid(scale * np.append(on_held, out_of_fold[more]) + offset)
        starts = false_alarms.thresholds(on_counted, labels_of(counted), set_names(counted))
        scores[own] = sigmoid(scale * margins([rows[index] for index in own]) + offset)
        given[own] = starts.labels(scores[own])
    return Outcomes(rows, scores, given.astype(np.str_))
