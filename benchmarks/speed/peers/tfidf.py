"""scikit-learn's character TF-IDF and linear SVM."""

import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np


def load(path: Path) -> Callable[[list[str]], list[float]]:
    """Gives each text a score from 0 to 1. From 0.5, the pipeline calls it fake."""
    pipeline = pickle.loads(path.read_bytes())
    return lambda texts: (1 / (1 + np.exp(-pipeline.decision_function(texts)))).tolist()
