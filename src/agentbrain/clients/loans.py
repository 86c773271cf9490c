"""Config files that stand in a working tree for the length of a run, unseen by git.

A .gitignore beside them hides them and itself. It also shows them to be ours, should a run be killed.
"""

import os
from contextlib import suppress

from agentbrain.base.files import write_atomically
from agentbrain.clients.common import text_of
from agentbrain.clients.settings import OWN_MARK

_HEAD = f"# {OWN_MARK} for one run.\n/.gitignore\n"


def lend(file: str, text: str) -> bool:
    """False if that would change a file of the project's, or write through a link."""
    folder, line = os.path.dirname(file), f"/{os.path.basename(file)}\n"
    ignore = os.path.join(folder, ".gitignore")
    lines = text_of(ignore) if os.path.lexists(ignore) else _HEAD
    is_linked = any(os.path.realpath(path) != path for path in (file, ignore))
    if is_linked or not lines.startswith(_HEAD) or (os.path.lexists(file) and line not in lines):
        return False
    os.makedirs(folder, exist_ok=True)
    write_atomically(ignore, lines.replace(line, "") + line)
    write_atomically(file, text)
    return True


def take_back(file: str) -> None:
    folder, line = os.path.dirname(file), f"/{os.path.basename(file)}\n"
    ignore = os.path.join(folder, ".gitignore")
    with suppress(OSError):
        os.remove(file)
        if (lines := text_of(ignore).replace(line, "")) != _HEAD:
            write_atomically(ignore, lines)
            return
        os.remove(ignore)
        # It stops at the working tree, which is never empty.
        os.removedirs(folder)
