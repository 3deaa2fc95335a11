"""`assay serve`"""

from typing import Annotated

import typer

from assay_cli.options import (
    DatabaseOption,
    DeviceOption,
    FalseAlarmsOption,
    ModelOption,
    load_scorer,
)


def serve(
    host: Annotated[
        str, typer.Option(envvar="ASSAY_HOST", help="The API asks for no password: see the manual.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="ASSAY_PORT", min=1, max=65535)] = 8080,
    db: DatabaseOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
) -> None:
    """Serve the HTTP API, and a page where one can paste a text."""
    from assay_server.app import run
    from assay_store.database import Database

    run(load_scorer(model, device, false_alarms), Database.open(db), host, port)
