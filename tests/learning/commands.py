from typer.testing import CliRunner

from assay_cli.main import app


def output_of(*args):
    """Runs `assay` in this process, which has paid for its imports already."""
    result = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
