"""The command that writes the vault."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
