"""Commands for a task's history."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
