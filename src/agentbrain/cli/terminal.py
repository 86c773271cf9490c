"""Commands that watch from a terminal."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
