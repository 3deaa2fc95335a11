"""All that an admin sees of the bundles."""

from msgspec import Struct

from assay_store.bundles import comparing, lineup, processes, registry, shadow
from assay_store.database import Database


class Candidate(Struct, frozen=True):
    bundle: registry.Registered
    comparison: comparing.Comparison | None
    shadow: list[shadow.ShadowFigures]


class Overview(Struct, frozen=True):
    lineup: lineup.Lineup
    processes: list[processes.Process]
    bundles: list[Candidate]


def overview(database: Database) -> Overview:
    with database.reading() as connection:
        candidates = [
            Candidate(
                bundle,
                comparing.latest(connection, bundle.model),
                shadow.figures(connection, bundle.model),
            )
            for bundle in registry.listed(connection)
        ]
        return Overview(lineup.read(connection), processes.running(connection), candidates)
