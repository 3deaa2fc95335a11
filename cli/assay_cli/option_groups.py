"""Lets several commands take one group of options as a single argument."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

_Command: TypeAlias = Callable[..., None]


def with_options(**groups: Callable[..., Any]) -> Callable[[_Command], _Command]:
    """`with_options(broker=read)` shows Typer the parameters of `read` in place of `broker`.

    The command then gets what `read` returns.
    """
    members = {name: inspect.signature(read).parameters for name, read in groups.items()}

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            for name, read in groups.items():
                given[name] = read(**{member: given.pop(member) for member in members[name]})
            command(**given)

        parameters = [
            member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for member in (members[name].values() if name in members else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {member.name: member.annotation for member in parameters}
        return run

    return decorate
