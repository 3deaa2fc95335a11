"""`assay tokens`"""

from typing import Annotated

import typer

from assay_cli.options import DatabaseOption
from assay_cli.terminal import report

app = typer.Typer(help="What programs send to use the HTTP API.", no_args_is_help=True)


@app.command("list")
def list_tokens(db: DatabaseOption = None) -> None:
    """One line for each token: its name, scopes, maker and state."""
    from assay_store.accounts import tokens
    from assay_store.database import Database

    for token in tokens.listed(Database.open(db)):
        state = "revoked" if token.revoked_at else "active"
        print(token.name, ",".join(token.scopes), token.made_by, state, sep="\t")


@app.command()
def add(
    name: str,
    scope: Annotated[
        list[str],
        typer.Option(metavar="NAME", help="score, report, moderate or admin. Can be repeated."),
    ],
    db: DatabaseOption = None,
) -> None:
    """Make a token, and print its secret."""
    from assay_store.accounts import tokens
    from assay_store.accounts.records import COMMAND_LINE, SCOPES, NewToken
    from assay_store.database import Database

    given = {word.strip() for words in scope for word in words.split(",")}
    if not given.issubset(SCOPES):
        raise typer.BadParameter(f"expected one of {', '.join(SCOPES)}", param_hint="--scope")
    wanted = NewToken(name, frozenset(known for known in SCOPES if known in given))
    issued = tokens.create(Database.open(db), COMMAND_LINE, wanted)
    report("Send it as `Authorization: Bearer TOKEN`. It cannot be shown again:")
    print(issued.secret)


@app.command()
def revoke(name: str, db: DatabaseOption = None) -> None:
    """Revoke a token. Every server refuses it within seconds."""
    from assay_store.accounts import tokens
    from assay_store.accounts.records import COMMAND_LINE
    from assay_store.database import Database

    tokens.revoke(Database.open(db), COMMAND_LINE, name)
