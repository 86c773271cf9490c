"""Running one check: within a time limit, keeping only the end of its output, and leaving no process behind."""

import os
import re
import select
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any

from agentbrain.base import clock
from agentbrain.base.escapes import without_escapes
from agentbrain.base.process_tree import process_tree
from agentbrain.base.redaction import redact
from agentbrain.clients import session_variables
from agentbrain.tasks.review.records import Check

_TAIL_LINES = 15
_TAIL_CHARS = 1800
# More is read than is kept, so that a secret which the cut would split is still recognised.
_READ_BYTES = 64_000
_POLL_SECONDS = 0.25
_GIT_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}


def run_check(
    command: str, folder: str, minutes: float, patterns: Sequence[re.Pattern[str]], is_wanted: Callable[[], bool]
) -> Check | None:
    """None if it stopped being wanted."""
    began, output = time.monotonic(), bytearray()
    # Python's bytecode is litter in a tree that does not ignore it, and can hide an edit made within the second.
    env = {name: os.environ[name] for name in os.environ.keys() - session_variables() - _GIT_VARIABLES}
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with process_tree(
        ["sh", "-c", command], cwd=folder, env=env | {"PYTHONDONTWRITEBYTECODE": "1"}, **pipes
    ) as process:
        assert process.stdout
        asked, code = began, None
        while time.monotonic() - began < minutes * 60:
            if time.monotonic() - asked > _POLL_SECONDS:
                if not is_wanted():
                    return None
                asked = time.monotonic()
            if select.select([process.stdout], [], [], _POLL_SECONDS)[0]:
                # The keeper holds the pipe, so it ends only when the whole tree has.
                if not (chunk := os.read(process.stdout.fileno(), _READ_BYTES)):
                    code = process.wait()
                    break
                output[:] = (output + chunk)[-_READ_BYTES:]
        took = round((time.monotonic() - began) * clock.SECOND)
    lines = redact(without_escapes(output.decode(errors="replace")), patterns).rstrip().splitlines()
    lines += [f"(It was stopped at the time limit of {minutes:g} minutes.)"] if code is None else []
    return Check(command, code == 0, code, "\n".join(lines[-_TAIL_LINES:])[-_TAIL_CHARS:], took, clock.iso(clock.now()))
