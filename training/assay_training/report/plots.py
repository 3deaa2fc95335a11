"""The page's four plots, each with what it shows in words."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from assay.arrays import Floats, Indices, Mask
from assay.figures import auc, calibration_error
from assay_training.evaluation import Evaluation
from assay_training.report import curves
from assay_training.report.curves import Curve
from assay_training.report.drawing import CROWD, DISTINCT_PENS, REFERENCE, Pen, draw, pen
from assay_training.report.members import thorough_experts


class Line(NamedTuple):
    name: str
    scores: Floats
    scored: Mask
    pen: Pen


class Plot(NamedTuple):
    title: str
    caption: str
    alternative: str
    svg: str


def lines_of(evaluations: Sequence[Evaluation], names: Sequence[str]) -> list[Line]:
    """Each bundle's ensemble or, for one bundle, the ensemble and the experts that can be drawn."""
    if len(evaluations) > 1:
        named = enumerate(zip(names, evaluations, strict=True))
        return [Line(name, own.scores, own.scored, pen(number)) for number, (name, own) in named]
    [only] = evaluations
    experts, scored = thorough_experts(only), only.scored
    lines = [Line("Ensemble", only.scores, scored, pen(0))]
    for number, (name, scores) in enumerate(experts.items(), 1):
        is_distinct = len(experts) < DISTINCT_PENS
        style = pen(number)._replace(width=1.3) if is_distinct else CROWD
        lines.append(Line(name, scores, scored, style))
    return lines


def legend(lines: Sequence[Line]) -> list[tuple[str, Pen]]:
    named = [(line.name, line.pen) for line in lines if line.pen != CROWD]
    crowd = [(f"Each of {len(lines) - len(named)} experts", CROWD)] * (len(named) < len(lines))
    return [*named, *crowd, ("Chance; in Calibration, the ideal", REFERENCE)]


def plots(lines: Sequence[Line], labels: Indices) -> Iterator[Plot]:
    def drawn(curve: Callable[[Floats, Indices], Curve]) -> list[tuple[Curve, Pen]]:
        return [(curve(line.scores, labels), line.pen) for line in lines]

    def told(what: str, measure: Callable[[Line], float | None]) -> str:
        values = ((line.name, measure(line)) for line in lines if line.pen != CROWD)
        return f"{what}: {'; '.join(f'{n}, {v:.3f}' for n, v in values if v is not None)}."

    if 0 < (base_rate := float(labels.mean())) < 1:
        yield Plot(
            "ROC",
            "What is caught, against the false alarms that it costs. Top left is best.",
            told("Area under the curve", lambda line: auc(line.scores, labels)),
            draw([*drawn(curves.roc), _guide(0, 1)], "False-positive rate", "Recall"),
        )
        yield Plot(
            "Precision and recall",
            "Precision depends on how common the fake label is, here "
            f"{base_rate:.1%}. Top right is best.",
            told("Average precision", lambda line: curves.average_precision(line.scores, labels)),
            draw(
                [*drawn(curves.precision_recall), _guide(base_rate, base_rate)],
                "Recall",
                "Precision",
            ),
        )
        yield Plot(
            "Lift",
            "How many times more rows labelled fake a person finds by reading from the highest "
            "score down than by reading at random.",
            told(
                "Lift in the top tenth of the rows",
                lambda line: float(np.interp(0.1, *curves.lift(line.scores, labels))),
            ),
            draw([*drawn(curves.lift), _guide(1, 1)], "Share of rows read", "Lift"),
        )
    bins = [(curves.calibration(*_scored(line, labels)), line.pen) for line in lines]
    if any(len(curve.x) for curve, _ in bins):
        yield Plot(
            "Calibration",
            "Scored rows, in ten bins of score. Below the diagonal, scores are too high for these "
            f"rows. A bin with under {curves.FEWEST_IN_BIN} rows is left out.",
            told(
                "Mean gap between score and share labelled fake",
                lambda line: calibration_error(*_scored(line, labels)),
            ),
            draw([*bins, _guide(0, 1)], "Mean score", "Share labelled fake", dots=True),
        )


def _scored(line: Line, labels: Indices) -> tuple[Floats, Indices]:
    return line.scores[line.scored], labels[line.scored]


def _guide(left: float, right: float) -> tuple[Curve, Pen]:
    return Curve(np.array([0.0, 1.0]), np.array([left, right], np.float64)), REFERENCE
