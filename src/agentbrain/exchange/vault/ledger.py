"""What is known of a vault's files. It lies in the vault, moves with it, and holds hashes in place of text."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentbrain.base.errors import BrainError
from agentbrain.base.files import read_json_object, write_atomically
from agentbrain.base.ids import digest
from agentbrain.exchange.vault.markup import Page
from agentbrain.exchange.vault.vaults import LEDGER

OURS, EDITED, HANDWRITTEN, OLDER = "ours", "edited", "handwritten", "older"

# An editor may still have an earlier version of a note open, and save that.
_EARLIER_LINES = 5000
# A file's clock is coarse, so another change this soon after one may leave the same stamp.
_SETTLED_SECONDS = 2


class Entry(NamedTuple):
    stamp: str
    kind: str
    seal: str = ""
    memories: list[str] = []  # noqa: RUF012 - never changed
    """The notes in the store that hold what people wrote here."""
    lines: list[str] = []  # noqa: RUF012 - never changed
    """Our lines, in a note that someone edited."""
    problem: str = ""


class Ledger:
    def __init__(self, vault: Path) -> None:
        """One that is missing or damaged is blank."""
        self._path = vault / LEDGER
        try:
            self._saved = read_json_object(str(self._path))
            self.store: str = self._saved["store"]
            self.state: str = self._saved["state"]
            self.files = {path: Entry(*entry) for path, entry in self._saved["files"].items()}
            self.lines: dict[str, str] = dict(self._saved["lines"])
            """By the hash of each line that we wrote, the id of the memory or task whose words it has."""
        except (BrainError, KeyError, TypeError, ValueError, AttributeError):
            self._saved, self.store, self.state, self.files, self.lines = {}, "", "", {}, {}

    def memories(self) -> set[str]:
        return {id for entry in self.files.values() for id in entry.memories}

    def paths(self, kind: str) -> list[str]:
        return sorted(path for path, entry in self.files.items() if entry.kind == kind)

    def learn(self, pages: Iterable[Page]) -> None:
        """The lines of all the notes now in force."""
        now = {line_hash(line): subject for page in pages for line, subject in page.lines if line.strip()}
        held = {line: self.lines.get(line, "") for entry in self.files.values() for line in entry.lines}
        earlier = [(line, subject) for line, subject in self.lines.items() if line not in now and line not in held]
        self.lines = dict(earlier[-_EARLIER_LINES:]) | held | now

    def save(self) -> None:
        files = {path: list(entry) for path, entry in self.files.items()}
        fields = {"store": self.store, "state": self.state, "files": files, "lines": dict(self.lines)}
        if fields != self._saved:
            if self._path.is_symlink():
                self._path.unlink()
            write_atomically(self._path, json.dumps(fields, separators=(",", ":")))
            self._saved = fields


def line_hash(line: str) -> str:
    return digest(line.strip())[:12]


def stamps(folder: str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each note's path and stamp, which is blank while it cannot be trusted. No link is followed."""
    with os.scandir(folder) as found:
        entries = [entry for entry in found if not entry.name.startswith(".")]
    for entry in entries:
        try:
            if entry.is_dir(follow_symlinks=False):
                yield from stamps(entry.path, f"{prefix}{entry.name}/")
            elif entry.name.lower().endswith(".md") and entry.is_file(follow_symlinks=False):
                stat = entry.stat(follow_symlinks=False)
                is_settled = abs(time.time() - stat.st_ctime) > _SETTLED_SECONDS
                yield prefix + entry.name, f"{stat.st_ctime_ns}:{stat.st_mtime_ns}:{stat.st_size}" * is_settled
        except (FileNotFoundError, PermissionError):
            continue
