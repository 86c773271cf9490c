"""Config files that stand in a working tree for the length of a session, hidden from git by a .gitignore beside them.

They are listed in the session's scratch folder, so that they can be taken back after it was killed.
"""

import json
import os
from contextlib import suppress

from agentbrain.base.files import read_json_object, text_if_readable, write_atomically
from agentbrain.clients.settings import OWN_MARK

_HEAD = f"# {OWN_MARK} for one run.\n/.gitignore\n"


class Loans:
    def __init__(self, scratch: str) -> None:
        self._list = os.path.join(scratch, "lent.json")

    def lend(self, file: str, text: str) -> bool:
        """False if that would change a file of the project's, or write through a link."""
        ignore, line = _hiding(file)
        lines = text_if_readable(ignore) if os.path.lexists(ignore) else _HEAD
        if os.path.lexists(file) or os.path.realpath(ignore) != ignore or not lines.startswith(_HEAD):
            return False
        write_atomically(self._list, json.dumps(read_json_object(self._list) | {file: text}))
        write_atomically(ignore, lines.replace(line, "") + line)
        write_atomically(file, text)
        return True

    def take_back(self) -> None:
        """One that has been changed since is left, and no longer hidden: it may be the agent's work."""
        for file, text in read_json_object(self._list).items():
            with suppress(OSError):
                if text_if_readable(file) == text:
                    os.remove(file)
                _reveal(file)


def _hiding(file: str) -> tuple[str, str]:
    folder, name = os.path.split(file)
    return os.path.join(folder, ".gitignore"), f"/{name}\n"


def _reveal(file: str) -> None:
    ignore, line = _hiding(file)
    if (lines := text_if_readable(ignore).replace(line, "")) == _HEAD:
        os.remove(ignore)
        # It stops at the working tree, which is never empty.
        os.removedirs(os.path.dirname(file))
    elif lines.startswith(_HEAD):
        write_atomically(ignore, lines)
