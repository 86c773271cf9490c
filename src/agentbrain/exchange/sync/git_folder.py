"""Events as files in the repository, for the user to commit.

A file has some of one stream's events and a name that no other writer picks. It is never renamed or deleted, and
forgetting empties it, which is the same edit wherever it is made. So git finds no conflict in any merge.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from agentbrain.base.checkout import STATE_FOLDER
from agentbrain.base.errors import BrainError
from agentbrain.base.files import write_atomically
from agentbrain.base.ids import digest
from agentbrain.exchange.sync.carrier import Delivery
from agentbrain.exchange.sync.channels import Channels
from agentbrain.exchange.sync.wire import to_wire
from agentbrain.store.events import TOMBSTONE, Event

EVENTS_FOLDER = os.path.join(STATE_FOLDER, "events")
MAX_FILE_BYTES = 8_000_000

_EVENTS_PER_FILE = 10
_DELIVERED_AT_ONCE = 2000
_EMPTY = "[]\n"


class GitFolder:
    def __init__(self, channels: Channels, id: str, main: str) -> None:
        self._channels = channels
        self._id = id
        self._folder = Path(main, EVENTS_FOLDER)
        if not os.path.isdir(main):
            raise BrainError(f"{main} is gone. Run `agentbrain sync git` where the project is now.")
        for path in (self._folder.parent, self._folder):
            _refuse_link(path)

    def receive(self) -> Iterator[Delivery]:
        marks = self._channels.marks(self._id)
        # A file's size is its mark, so that one caught half written, or since mended, is read again.
        unread = [(name, size) for name, size in self._files() if marks.get(name) != str(size)]
        # In the order of their streams, which is that of several indexes.
        unread.sort(key=lambda file: file[0].rpartition("/")[2])
        items: list[tuple[str, object]] = []
        read: dict[str, str] = {}
        refusals: list[str] = []
        for done, (name, size) in enumerate(unread, 1):
            try:
                items += [(name, value) for value in self._values(name, size)]
            except ValueError as error:
                refusals.append(f"{name}: {error}")
            read[name] = str(size)
            if len(items) >= _DELIVERED_AT_ONCE or done == len(unread):
                yield Delivery(items, read, len(unread) - done, refusals)
                items, read, refusals = [], {}, []

    def send(self, events: Sequence[Event]) -> list[str]:
        streams: dict[str, list[Event]] = {}
        for event in events:
            streams.setdefault(event.stream, []).append(event)
        for stream, own in streams.items():
            shelf = self._shelf(stream)
            for start in range(0, len(own), _EVENTS_PER_FILE):
                text = json.dumps(list(map(to_wire, own[start:][:_EVENTS_PER_FILE])), ensure_ascii=False, indent=1)
                kind = ".forgotten" if own[0].type == TOMBSTONE and own[0].is_trusted else ""
                write_atomically(shelf / f"{stream}.{os.urandom(5).hex()}{kind}.json", text + "\n")
        return []

    def erase(self, streams: Collection[str]) -> None:
        for stream in streams:
            for path in self._shelf(stream).glob(f"{stream}.*.json"):
                is_spared = path.is_symlink() or path.name.endswith(".forgotten.json")
                if not is_spared and path.stat().st_size > len(_EMPTY) + 1:
                    write_atomically(path, _EMPTY)

    def close(self) -> None:
        pass

    def _shelf(self, stream: str) -> Path:
        shelf = self._folder / digest(stream)[:2]
        _refuse_link(shelf)
        return shelf

    def _files(self) -> Iterator[tuple[str, int]]:
        for shelf in list(os.scandir(self._folder)) if self._folder.is_dir() else ():
            for file in list(os.scandir(shelf)) if shelf.is_dir(follow_symlinks=False) else ():
                if file.name.endswith(".json") and file.name.isascii() and file.is_file(follow_symlinks=False):
                    yield f"{shelf.name}/{file.name}", file.stat().st_size

    def _values(self, name: str, size: int) -> list[object]:
        if size > MAX_FILE_BYTES:
            raise ValueError(f"it is over {MAX_FILE_BYTES // 1_000_000} MB")
        try:
            with open(f"{self._folder}/{name}", "rb", buffering=0) as file:
                values = json.loads(file.read())
        except (ValueError, RecursionError) as error:
            raise ValueError("it is not JSON") from error
        if not isinstance(values, list):
            raise ValueError("it is not a list of events")
        return values


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise BrainError(f"{path} is a symbolic link, which could lead out of the project. Make it a folder.")
