"""Commands for the commit hook."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
