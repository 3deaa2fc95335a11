"""The models that a recipe's members can use.

A new model is a subclass of `BaseModel`, and a member of the union below.
"""

from typing import TypeAlias

from assay_training.models.dense import DenseClassifier
from assay_training.models.linear_svm import LinearSvm
from assay_training.models.transformer import Transformer

Model: TypeAlias = LinearSvm | DenseClassifier | Transformer
