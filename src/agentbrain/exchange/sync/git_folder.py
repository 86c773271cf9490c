"""Events as files in the repository, for the user to commit.

A file has some of one stream's events and a name that no other writer picks. It is never renamed or deleted, and
forgetting empties it, which is the same edit wherever it is made. So git finds no conflict in any merge.
"""

import json
import os
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agentbrain.base.checkout import EVENTS_FOLDER
from agentbrain.base.errors import BrainError
from agentbrain.base.ids import digest
from agentbrain.exchange.sync.carrier import Delivery
from agentbrain.exchange.sync.channels import Channels
from agentbrain.exchange.sync.wire import to_wire
from agentbrain.store.events import TOMBSTONE, Event

MAX_FILE_BYTES = 8_000_000
MAX_FILE_EVENTS = 1000

_EVENTS_PER_FILE = 10
# Each commit rewrites much of the indexes, so more is faster, but other writers wait for it.
_DELIVERED_AT_ONCE = 2000
_EMPTY = "[]\n"
_REFUSED = " refused"
# A folder's time is coarse, so a change that follows another closely may not move it.
_SETTLED_NS = 3 * 10**9


class GitFolder:
    def __init__(self, channels: Channels, id: str, main: str, *, has_deadline: bool = False) -> None:
        self._channels = channels
        self._at_once = _DELIVERED_AT_ONCE // 2 if has_deadline else _DELIVERED_AT_ONCE
        self._id = id
        self._folder = Path(main, EVENTS_FOLDER)
        if not os.path.isdir(main):
            raise BrainError(f"{main} is gone. Run `agentbrain sync git` where the project is now.")
        for path in (self._folder.parent, self._folder):
            _refuse_link(path)

    def receive(self) -> Iterator[Delivery]:
        unread, stamps = self._unread()
        items: list[tuple[str, object]] = []
        read: dict[str, str] = {}
        refusals: list[str] = []
        size = 0
        for done, (name, mark) in enumerate(unread.items(), 1):
            try:
                items += [(name, value) for value in self._values(name)]
                read[name] = mark
                size += int(mark.split()[0])
            except FileNotFoundError:
                # Git is switching branches.
                stamps.pop(_shelf_of(name), None)
            except ValueError as error:
                refusals.append(f"{name}: {error}")
                read[name] = mark + _REFUSED
                stamps.pop(_shelf_of(name), None)
            if (len(items) >= self._at_once or size >= MAX_FILE_BYTES) and done < len(unread):
                yield Delivery(items, read, len(unread) - done, refusals)
                items, read, refusals, size = [], {}, [], 0
        if unread or stamps:
            yield Delivery(items, read | stamps, 0, refusals)

    def send(self, events: Sequence[Event]) -> list[str]:
        streams: dict[str, list[Event]] = {}
        for event in events:
            streams.setdefault(event.stream, []).append(event)
        written = {}
        for stream, own in streams.items():
            shelf = self._shelf(stream)
            for start in range(0, len(own), _EVENTS_PER_FILE):
                text = _text(own[start:][:_EVENTS_PER_FILE])
                kind = ".forgotten" if own[0].type == TOMBSTONE and own[0].is_trusted else ""
                self._write(path := shelf / f"{stream}.{os.urandom(5).hex()}{kind}.json", text)
                written[f"{shelf.name}/{path.name}"] = _mark(path.stat())
        self._channels.note_written(self._id, (event.id for event in events), written)
        return []

    def erase(self, streams: Collection[str]) -> None:
        for stream in streams:
            for path in self._shelf(stream).glob(f"{stream}.*.json"):
                is_spared = path.is_symlink() or path.name.endswith(".forgotten.json")
                if not is_spared and path.stat().st_size > len(_EMPTY) + 1:
                    self._write(path, _EMPTY)

    def close(self) -> None:
        pass

    def _shelf(self, stream: str) -> Path:
        shelf = self._folder / digest(stream)[:2]
        _refuse_link(shelf)
        return shelf

    def _write(self, path: Path, text: str) -> None:
        """Like git, it waits for no disk: the store has the events, and `sync --again` writes any that were lost."""
        # Git ignores this place, so a draft is never committed.
        draft = self._folder.with_name(f"event.{os.urandom(4).hex()}.tmp")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _unread(self) -> tuple[dict[str, str], dict[str, str]]:
        """The files that are new or changed, with their marks; and the marks of the shelves that were looked through.

        Git replaces a file and never edits it, so a shelf whose time is unchanged has nothing new.
        """
        unread, stamps = {}, {}
        for shelf in _entries(self._folder):
            if not (shelf.name.isascii() and shelf.is_dir(follow_symlinks=False)):
                continue
            name, changed = f"{shelf.name}/", shelf.stat().st_mtime_ns
            if self._channels.marks_between(self._id, name, name).get(name) == str(changed):
                continue
            is_settled = abs(time.time_ns() - changed) > _SETTLED_NS
            marks = self._channels.marks_between(self._id, name, f"{name}\x7f")
            for file, mark in _files(shelf):
                # One that was refused may be mended in place.
                is_settled &= not marks.get(file, "").endswith(_REFUSED)
                if marks.get(file, "").removesuffix(_REFUSED) != mark:
                    unread[file] = mark
            if is_settled:
                stamps[name] = str(changed)
        # In the order of their streams, which is that of several indexes.
        return dict(sorted(unread.items(), key=lambda file: file[0].rpartition("/")[2])), stamps

    def _values(self, name: str) -> list[object]:
        # A Path and a buffer would cost more than the reading.
        with open(f"{self._folder}/{name}", "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
                raise ValueError(f"it is over {MAX_FILE_BYTES // 1_000_000} MB")
            content = file.readall()
        try:
            values = json.loads(content)
        except RecursionError as error:
            raise ValueError("it is nested too deeply") from error
        except ValueError as error:
            raise ValueError("it has a merge conflict" if b"\n=======" in content else "it is not JSON") from error
        if not isinstance(values, list):
            raise ValueError("it is not a list of events")
        if len(values) > MAX_FILE_EVENTS:
            raise ValueError(f"it has over {MAX_FILE_EVENTS:,} events")
        return values


def has_events(main: str) -> bool:
    return bool(_entries(Path(main, EVENTS_FOLDER)))


def _text(events: Sequence[Event]) -> str:
    """Indented for people to read, unless that would make it too large for the others to take in."""
    values = list(map(to_wire, events))
    text = json.dumps(values, ensure_ascii=False, indent=1) + "\n"
    return text if len(text.encode()) <= MAX_FILE_BYTES else json.dumps(values, ensure_ascii=False) + "\n"


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return list(os.scandir(folder))
    return []


def _files(shelf: os.DirEntry[str]) -> Iterator[tuple[str, str]]:
    for file in _entries(Path(shelf)):
        with suppress(FileNotFoundError):
            if file.name.endswith(".json") and file.name.isascii() and file.is_file(follow_symlinks=False):
                yield f"{shelf.name}/{file.name}", _mark(file.stat())


def _mark(file: os.stat_result) -> str:
    """A file that was caught half written, or that a checkout has brought back, is read again."""
    return f"{file.st_size} {file.st_mtime_ns}"


def _shelf_of(name: str) -> str:
    return name[: name.index("/") + 1]


def _refuse_link(path: Path) -> None:
    if path.is_symlink():
        raise BrainError(f"{path} is a symbolic link, which could lead out of the project. Make it a folder.")
