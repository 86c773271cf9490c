"""The mark that `connect` leaves in a project. Git ignores it, and it moves with the folder."""

import json
import os
from pathlib import Path

from agentbrain.base.checkout import MARKER, STATE_FOLDER, Checkout
from agentbrain.base.files import write_atomically

_IGNORE_RULES = "*\n!/project.json\n!/events/\n!/events/**\n"


def mark(checkout: Checkout, project: str) -> None:
    ignore_file = Path(checkout.main, STATE_FOLDER, ".gitignore")
    if not ignore_file.exists():
        write_atomically(ignore_file, _IGNORE_RULES)
    write_atomically(Path(checkout.main, MARKER), json.dumps({"project": project}) + "\n")


def unmark(checkout: Checkout) -> None:
    Path(checkout.main, MARKER).unlink(missing_ok=True)
    ignore_file = Path(checkout.main, STATE_FOLDER, ".gitignore")
    if ignore_file.exists() and ignore_file.read_bytes() == _IGNORE_RULES.encode():
        ignore_file.unlink()
        if not os.listdir(ignore_file.parent):
            ignore_file.parent.rmdir()
