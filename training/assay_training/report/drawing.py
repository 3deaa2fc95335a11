"""Curves as SVG. Names stay in the page's own legend, so no user's text is drawn or parsed here."""

import io
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assay.errors import AssayError
from assay_training.report.curves import Curve

try:
    from matplotlib import style
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    raise AssayError(
        f"--report needs {error.name}, which comes with the report extra. "
        'In Assay\'s folder, run `make setup` or `pip install ".[report]"`'
    ) from error

# From Okabe and Ito's palette for colour-blind readers. The dashes differ too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 2), (8, 2), (4, 1, 1, 1, 1, 1))
DISTINCT_PENS = len(_COLOURS)
_MOST_POINTS = 200
_SETTINGS = {
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    # Black is the default, which an SVG leaves unsaid and so cannot hand to the page's theme.
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), "#010101"
    ),
}


class Pen(NamedTuple):
    """`dashes` are in units of `width`."""

    colour: str
    dashes: tuple[float, ...]
    width: float


CROWD = Pen("#a0a6b0", (), 0.6)
REFERENCE = Pen("#808080", (9, 7), 0.8)


def pen(number: int) -> Pen:
    return Pen(_COLOURS[number % len(_COLOURS)], _DASHES[number % len(_DASHES)], 1.8)


def draw(
    lines: Sequence[tuple[Curve, Pen]], x_label: str, y_label: str, *, dots: bool = False
) -> str:
    """The first line is on top."""
    # A reader's own matplotlibrc must not change the page. The salt makes ids repeatable.
    with style.context(["default", {**_SETTINGS, "svg.hashsalt": y_label}]):
        figure = Figure(figsize=(4.4, 3.5))
        axes = figure.add_axes((0.14, 0.14, 0.83, 0.83))
        for curve, (colour, dashes, width) in reversed(lines):
            marker = "o" if dots and width > REFERENCE.width else ""
            axes.plot(*_thinned(curve), color=colour, dashes=dashes, lw=width, marker=marker, ms=4)
        top = max(curve.y.max(initial=1) for curve, _ in lines)
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(-0.02, 1.02), ylim=(-0.02 * top, 1.03 * top))
        file = io.StringIO()
        figure.savefig(file, format="svg", transparent=True)
    svg = file.getvalue()
    svg = re.sub(r"(?s)<metadata>.*?</metadata>", "", svg[svg.index("<svg") :])
    # The groups' ids would recur in each plot of the page.
    svg = re.sub(r'<g id="[^"]*"', "<g", svg).replace("#010101", "currentColor")
    return " ".join(re.sub(r"(\.\d\d)\d+", r"\1", svg).split())


def _thinned(curve: Curve) -> Curve:
    """Points at even steps along the line, so that its steep parts keep their shape."""
    if len(curve.x) <= _MOST_POINTS:
        return curve
    along = np.append(0, np.hypot(np.diff(curve.x), np.diff(curve.y)).cumsum())
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], _MOST_POINTS)))
    return Curve(curve.x[kept], curve.y[kept])
