"""The `agentbrain` command."""

import io
import sys

from agentbrain.base.errors import BrainError, UsageError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console that cannot show a character must not fail on it.
            stream.reconfigure(errors="backslashreplace")
    from agentbrain.cli.app import app

    try:
        app(prog_name="agentbrain")
    except (BrainError, OSError) as error:
        print(f"agentbrain: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
