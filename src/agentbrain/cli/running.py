"""Commands that launch, watch and stop agents."""

import typer


def add_to(app: typer.Typer) -> None:
    pass
