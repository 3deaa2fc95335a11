"""How long `assay score --text` takes from a cold start."""

import statistics

from benchmarks.speed.processes import ASSAY, finished
from benchmarks.speed.results import Run, Section, Target
from benchmarks.speed.workloads import Workload

_STARTS = 9
_ITALIAN = "Questo testo è scritto in italiano."


def measure(run: Run, workload: Workload) -> Section:
    """Each start has another post, and the slowest counts: some need more to be loaded."""

    def seconds(text: str) -> float:
        command = [*ASSAY, "score", "--model", workload.bundle, f"--text={text}"]
        return finished(command, run.scratch, {"XDG_CACHE_HOME": str(run.scratch)}).seconds

    first, foreign = seconds(_ITALIAN), seconds(_ITALIAN)
    posts = [seconds(row.item.text) for row in workload.rows[: run.sized(_STARTS, 2)]]
    median, slowest = statistics.median(posts), max(*posts, foreign)
    text = (
        f"Of {len(posts)} posts, the median takes {median:.2f} s and the slowest "
        f"{max(posts):.2f} s. One in another language takes {foreign:.2f} s, and {first:.2f} s "
        "the first time on a machine, when the detector of languages is unpacked."
    )
    found = f"{median:.2f} s, and {slowest:.2f} s at the slowest"
    return Section(text, [Target("`assay score --text`, cold", "under 1 s", found, slowest < 1)])
