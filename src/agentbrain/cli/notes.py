"""The command that keeps a note."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
