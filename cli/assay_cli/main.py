"""The entry point, and the table of commands."""

import logging
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from assay import AssayError
from assay_cli.options import ManyValuesCommand
from assay_cli.terminal import start_logging
from assay_stream.logs import event

log = logging.getLogger(__name__)

# Each is a module, which has a function of the same name, or an `app` of subcommands.
_COMMANDS = (
    "score",
    "serve",
    "stream",
    "replay",
    "train",
    "export",
    "evaluate",
    "cross-validate",
    "audit",
    "facts",
    "sources",
    "accounts",
    "tokens",
    "feed",
    "decisions",
    "models",
    "doctor",
)
_WITH_MANY_VALUES = ("train", "cross-validate", "audit")


class _Commands(TyperGroup):
    """Imports only the command that is run. All of them would add a third to the start."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A mistyped name needs them all, to be told which one is like it.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(_command(name), name)
        return super().get_command(ctx, cmd_name)


def _command(name: str) -> Any:
    own_name = name.replace("-", "_")
    module, holder = import_module(f"assay_cli.{own_name}"), typer.Typer()
    if hasattr(module, "app"):
        holder.add_typer(module.app, name=name)
    else:
        kind = ManyValuesCommand if name in _WITH_MANY_VALUES else None
        holder.command(name, cls=kind)(getattr(module, own_name))
    return typer.main.get_group(holder).commands[name]


app = typer.Typer(
    cls=_Commands,
    help="Scores posts and articles for signs of misinformation. Triage, never a ruling on truth.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks would show local variables, and so users' text.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# With no command of its own and no callback, Typer would not make a group of it.
app.callback()(lambda: None)


def main() -> None:
    start_logging()
    try:
        app()
    except (AssayError, OSError) as error:
        log.error("error: %s", error, extra=event("error"))
        sys.exit(1)
