"""scikit-learn's character TF-IDF and linear SVM."""

import pickle
from pathlib import Path

import numpy as np

from benchmarks.speed.peers import Predict


def load(path: Path) -> Predict:
    pipeline = pickle.loads(path.read_bytes())
    return lambda texts: (1 / (1 + np.exp(-pipeline.decision_function(texts)))).tolist()
