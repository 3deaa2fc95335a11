"""`assay serve`"""

from typing import Annotated

import typer

from assay_cli.options import DeviceOption, FalseAlarmsOption, ModelOption, load_scorer


def serve(
    host: Annotated[
        str, typer.Option(envvar="ASSAY_HOST", help="The API asks for no password: see the manual.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="ASSAY_PORT", min=1, max=65535)] = 8080,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
) -> None:
    """Serve the HTTP API, and a page where one can paste a text."""
    from assay_server.app import run

    run(load_scorer(model, device, false_alarms), host, port)
