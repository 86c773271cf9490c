"""Commands that show a task, and carry it from one agent to the next."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
