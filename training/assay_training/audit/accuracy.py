"""False alarms, recall, AUC and calibration."""

from collections import Counter
from collections.abc import Mapping

from assay.figures import calibration_error
from assay.intervals import resampled
from assay.item import KINDS
from assay_training.audit.figures import Cell, Table
from assay_training.audit.outcomes import Outcomes

ORDINARY = (
    "everyday_posts",
    "topical_posts",
    "health_headlines",
    "crisis_posts",
    "mainstream_articles",
    "web_pages",
)
_POOLED_ARTICLES = ("politifact", "recovery", "horne", "fake_only")
_LABELLED = {
    "constraint": ("constraint_*",),
    **{name: (name,) for name in ("antivax", "monkeypox", "pheme", "written_posts")},
    "liar": ("liar_*",),
    "pooled articles": _POOLED_ARTICLES,
    **{name: (name,) for name in (*_POOLED_ARTICLES, "eudisinfo", "gossipcop")},
}
_CALIBRATED_ON = ("constraint_*", "monkeypox", *_POOLED_ARTICLES, "eudisinfo", *ORDINARY)
_FEWEST_OUTLET_ROWS = 15


def ordinary(found: Outcomes, baseline: Outcomes | None) -> Table:
    rows: dict[str, dict[str, Cell]] = {}
    for name in (*ORDINARY, "satire"):
        if (own := found.within(name)).rows:
            shares = {label: own.share(label) for label in ("flagged", "uncertain", "unscored")}
            compared = baseline.within(name).share() if baseline else None
            rows[name] = {"rows": len(own.rows), **shares, "baseline flagged": compared}
    method = (
        "The text is presumed harmless because of where it comes from; nobody checked it. "
        "`crisis_posts` is in many languages. `satire` is neither harmless nor fake."
    )
    return Table("Ordinary content", method, rows)


def labelled(found: Outcomes, baseline: Outcomes | None) -> Table:
    rows = {
        name: _separation(own, baseline and baseline.within(*sets))
        for name, sets in _LABELLED.items()
        if (own := found.within(*sets)).rows
    }
    method = f"`pooled articles` are {', '.join(_POOLED_ARTICLES)}. Unscored rows rank lowest."
    return Table("Labelled sets", method, rows)


def left_out(found: Mapping[str, tuple[Outcomes, Outcomes]]) -> Table:
    method = "The recipe and the baseline were fitted and calibrated again without the whole set."
    return Table("Sets left out", method, {name: _separation(*two) for name, two in found.items()})


def calibration(found: Outcomes, baseline: Outcomes | None) -> Table:
    def error(outcomes: Outcomes | None, kind: str) -> Cell:
        if outcomes is None:
            return None
        own = outcomes.within(*_CALIBRATED_ON).of_kind(kind).labelled(True, False)
        own = own.where(own.given != "unscored")
        return resampled(calibration_error, own.scores, own.labels)

    rows = {
        kind: {"error": error(found, kind), "baseline error": error(baseline, kind)}
        for kind in KINDS
    }
    method = (
        "Expected calibration error in ten equal bins, over the scored rows of Constraint, "
        "monkeypox, the pooled articles, eudisinfo and the ordinary sets."
    )
    return Table("Calibration", method, {f"{kind}s": row for kind, row in rows.items()})


def outlets(found: Outcomes) -> Table:
    articles = found.within(*_POOLED_ARTICLES, "eudisinfo", "mainstream_articles")
    sizes = Counter((row.fake, row.group) for row in articles.rows if row.group)
    rows: dict[str, dict[str, Cell]] = {}
    for (fake, group), size in sorted(sizes.most_common(), key=lambda entry: not entry[0][0]):
        if size >= _FEWEST_OUTLET_ROWS and fake is not None:
            own = articles.where([(row.fake, row.group) == (fake, group) for row in articles.rows])
            name = f"{group} ({'fake' if fake else 'real'})"
            rows[name] = {"rows": size, "flagged": own.share(), "uncertain": own.share("uncertain")}
    method = (
        f"Outlets with {_FEWEST_OUTLET_ROWS} rows or more among the pooled, eudisinfo and "
        "mainstream articles. The label is the data set's, often given to the whole outlet."
    )
    return Table("Outlets", method, rows)


def _separation(own: Outcomes, baseline: Outcomes | None) -> dict[str, Cell]:
    def cells(outcomes: Outcomes, prefix: str) -> dict[str, Cell]:
        return {
            f"{prefix}AUC": outcomes.labelled(True, False).auc(),
            f"{prefix}fakes flagged": outcomes.labelled(True).share(),
            f"{prefix}real flagged": outcomes.labelled(False).share(),
        }

    compared = cells(baseline, "baseline ") if baseline else {}
    return {"rows": len(own.labelled(True, False).rows), **cells(own, ""), **compared}
