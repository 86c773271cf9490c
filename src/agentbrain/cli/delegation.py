"""Commands that choose agents and give them work."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
