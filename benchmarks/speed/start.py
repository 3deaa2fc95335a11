"""How long `assay score --text` takes from a cold start."""

import statistics

from benchmarks.speed.processes import ASSAY, finished
from benchmarks.speed.results import Run, Section, Target
from benchmarks.speed.workloads import Workload

_STARTS = 9


def measure(run: Run, workload: Workload) -> Section:
    """Each start has another real post, and the slowest counts: some need more to be loaded."""
    command = [*ASSAY, "score", "--model", workload.bundle]
    seconds = [
        finished([*command, f"--text={row.item.text}"], run.scratch).seconds
        for row in workload.rows[: run.sized(_STARTS, 2)]
    ]
    foreign = finished(
        [*command, "--text=Questo testo è scritto in italiano."], run.scratch
    ).seconds
    median, slowest = statistics.median(seconds), max(*seconds, foreign)
    text = (
        f"Of {len(seconds)} posts, the median takes {median:.2f} s and the slowest "
        f"{max(seconds):.2f} s. One in another language takes {foreign:.2f} s."
    )
    found = f"{median:.2f} s, and {slowest:.2f} s at the slowest"
    return Section(text, [Target("`assay score --text`, cold", "under 1 s", found, slowest < 1)])
