"""`assay feed`"""

import typer

from assay_cli.feed import bluesky, file, x

app = typer.Typer(help="Fill the stream job's input topic.", no_args_is_help=True)
app.command()(x.x)
app.command()(bluesky.bluesky)
app.command()(file.file)
