"""`assay serve`"""

from functools import partial
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assay import Scorer
from assay.machine import usable_cores
from assay.scorer import LoadOptions
from assay_cli.options import (
    DatabaseOption,
    DeviceOption,
    FalseAlarmsOption,
    ModelOption,
    load_scorer,
)
from assay_cli.terminal import start_logging

if TYPE_CHECKING:
    from assay_store.database import Database


def serve(
    host: Annotated[
        str,
        typer.Option(envvar="ASSAY_HOST", help="On any but loopback, every client needs a token."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="ASSAY_PORT", min=1, max=65535)] = 8080,
    db: DatabaseOption = None,
    model: ModelOption = None,
    workers: Annotated[
        int | None,
        typer.Option(
            envvar="ASSAY_WORKERS",
            metavar="N",
            min=1,
            max=256,
            help="Processes that serve.",
            show_default="one for each core, up to 4",
        ),
    ] = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
    require_token: Annotated[
        bool,
        typer.Option(
            "--require-token",
            envvar="ASSAY_REQUIRE_TOKEN",
            help="Ask for a token on loopback too. Always set it behind a proxy.",
        ),
    ] = False,
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(
            envvar="ASSAY_TRUSTED_PROXY",
            metavar="ADDRESS",
            help="An address or network whose X-Forwarded-For and X-Forwarded-Proto are believed. "
            "Can be repeated.",
        ),
    ] = None,
    import_network: Annotated[
        list[str] | None,
        typer.Option(
            envvar="ASSAY_IMPORT_NETWORK",
            metavar="ADDRESS",
            help="A private address or network that admins may import evidence from. "
            "Can be repeated.",
        ),
    ] = None,
    reports_per_minute: Annotated[
        int,
        typer.Option(
            envvar="ASSAY_REPORTS_PER_MINUTE",
            metavar="N",
            min=1,
            max=1_000_000,
            help="For each token, account or address.",
        ),
    ] = 60,
    retention_days: Annotated[
        int | None,
        typer.Option(
            envvar="ASSAY_RETENTION_DAYS",
            metavar="N",
            min=0,
            max=36_500,
            help="Erase stored items after this many days. 0 keeps them.",
            show_default="as it was last set",
        ),
    ] = None,
) -> None:
    """Serve the HTTP API and the moderators' console."""
    from assay_server.access.policy import Policy
    from assay_server.workers.first import default_count, run
    from assay_server.workers.process import Plan
    from assay_store import retention
    from assay_store.accounts.records import COMMAND_LINE
    from assay_store.database import Database

    proxies = _networks(trusted_proxy, "--trusted-proxy")
    reachable = _networks(import_network, "--import-network")
    count = workers or default_count()
    scorer = load_scorer(model, device, false_alarms, threads=max(1, usable_cores() // count))
    database = Database.open(db)
    if retention_days is not None:
        retention.set_days(database, COMMAND_LINE, retention_days or None)
    policy = Policy(require_token, proxies, reports_per_minute, reachable)
    plan = Plan(partial(_prepare, model, scorer.options, db), policy, scorer.model)
    # Each worker would take a GPU's memory for a context and a copy of the encoder.
    if scorer.placement.device == "cuda":
        count = workers or 1
    run(scorer, database, plan, count, (host, port))


def _prepare(model: Path | None, options: LoadOptions, db: str | None) -> tuple[Scorer, Database]:
    from assay_store.database import Database

    start_logging()
    return Scorer.load(model, **options._asdict()), Database.open(db)


def _networks(given: list[str] | None, option: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(map(ip_network, " ".join(given or ()).replace(",", " ").split()))
    except ValueError as error:
        raise typer.BadParameter(
            f"{error}. Expected one like 127.0.0.1 or 10.0.0.0/8", param_hint=option
        ) from error
