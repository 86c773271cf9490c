"""Commands that open and close the control room."""

import signal
import sys
from typing import Annotated

import typer

from agentbrain.cli.common import own_store

USUAL_PORT = 3333

Port = Annotated[
    int, typer.Option(min=0, max=65535, envvar="OFFICE_PORT", help="If it is busy, the next free one is used.")
]
NoOpen = Annotated[bool, typer.Option("--no-open", help="Do not open the browser.")]


def add_to(app: typer.Typer) -> None:
    app.command(rich_help_panel="Watch")(ui)


def ui(port: Port = USUAL_PORT) -> None:
    """Serve the control room until Ctrl-C."""
    from agentbrain.web.server import serve  # Slow to import.

    serve(".", port, lambda url: print(url, flush=True), db=own_store.get())


def end_on_signals() -> None:
    """So that what is open gets closed."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
