"""`assay doctor`"""

import typer

from assay.bundle import DEFAULT_BUNDLE
from assay_cli.options import DeviceOption, ModelOption
from assay_cli.terminal import printable


def doctor(model: ModelOption = None, device: DeviceOption = "auto") -> None:
    """Check the install, and on a GPU its scores, nodes and speed. Exits with 1 on a failure."""
    from assay.checkup import check_up

    failed = False
    for status, subject, found, remedy in check_up(model or DEFAULT_BUNDLE, device):
        line = f"{status:<7}{subject:<18} {found}" + (f"\n{'':<26}{remedy}" if remedy else "")
        print(printable(line), flush=True)
        failed |= status == "failed"
    raise typer.Exit(int(failed))
