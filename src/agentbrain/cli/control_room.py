"""Commands that open and close the control room."""

from typing import Annotated

import typer

from agentbrain.cli.common import own_store


def add_to(app: typer.Typer) -> None:
    app.command(rich_help_panel="Watch")(ui)


def ui(
    port: Annotated[int, typer.Option(min=0, max=65535, help="If it is busy, the next free one is used.")] = 3333,
) -> None:
    """Serve the control room until Ctrl-C."""
    from agentbrain.web.server import serve  # Slow to import.

    serve(".", port, lambda url: print(url, flush=True), db=own_store.get())
