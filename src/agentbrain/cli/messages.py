"""Commands for messages and presence."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
