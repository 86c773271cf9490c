"""The event log. Events are the truth; views are folded from them in the same transaction."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from agentbrain.base import clock
from agentbrain.base.actor import Actor
from agentbrain.base.errors import StoreError
from agentbrain.base.ids import new_id
from agentbrain.base.intake import clean
from agentbrain.base.redaction import REDACTED
from agentbrain.store.database import Database

EVENT_VERSION = 1
TOMBSTONE = "forgotten"
SNAPSHOT = ".snapshot"
"""The ending of a type whose events each hold a whole state, so that a stream keeps only the last of them."""

_COLUMNS = "id, stream, type, version, project, origin, actor, replica, clock, time, body"


class Event(NamedTuple):
    id: str
    stream: str
    type: str
    version: int
    project: str
    actor: Actor
    replica: str
    clock: int
    """One more than the highest clock its writer had seen in the stream."""
    time: int
    body: dict[str, Any]


class View(Protocol):
    def update(self, stream: str, events: Sequence[Event], revision: int) -> None:
        """Replace what is held for a stream, given all its events in order."""

    def clear(self) -> None: ...


class Log:
    def __init__(
        self, database: Database, patterns_of: Callable[[str], Sequence[re.Pattern[str]]], notify: Callable[[str], None]
    ) -> None:
        self._notify = notify
        self._database = database
        self._patterns_of = patterns_of
        self._replica = database.meta("replica")
        self._changed: dict[str, None] | None = None
        self.views: list[View] = []

    def append(
        self, stream: str, type: str, project: str, actor: Actor, body: dict[str, Any], time: int | None = None
    ) -> Event:
        """Write one new event. This is the only way in for text, so it is cleaned here."""
        patterns = self._patterns_of(project)
        actor, given, body = Actor(*clean(actor, "name", patterns)), body, clean(body, "", patterns)
        if str(body).count(REDACTED) > str(given).count(REDACTED):
            self._notify(f"Text that looked like a secret was stored as {REDACTED}.")
        with self.batch():
            tick = self._database.value("SELECT coalesce(max(clock), 0) + 1 FROM events WHERE stream = ?", (stream,))
            when = clock.now() if time is None else time
            event = Event(new_id("evt"), stream, type, EVENT_VERSION, project, actor, self._replica, tick, when, body)
            self.merge([event])
        return event

    def merge(self, events: Iterable[Event]) -> None:
        """Add finished events. Their order and their repetition make no difference to the result."""
        with self.batch() as changed:
            changed.update(dict.fromkeys(event.stream for event in events if self._insert(event)))

    @contextmanager
    def batch(self) -> Iterator[dict[str, None]]:
        """One transaction, at whose end each stream that changed is folded once."""
        if self._changed is not None:
            yield self._changed
            return
        self._changed = {}
        try:
            with self._database.transaction():
                yield self._changed
                for stream in self._changed:
                    self._fold(stream)
        finally:
            self._changed = None

    def read(self, stream: str) -> list[Event]:
        """A stream's events in the order in which they fold, less any of a version that we do not know."""
        sql = f"SELECT {_COLUMNS} FROM events WHERE stream = ? AND version <= ? ORDER BY clock, id"
        return [_event(*row) for row in self._database.rows(sql, (stream, EVENT_VERSION))]

    def newest(self, where: str, limit: int, **values: Any) -> list[Event]:
        """Across all streams. `where` is our own SQL."""
        sql = f"""SELECT {_COLUMNS} FROM events WHERE {where} AND version <= {EVENT_VERSION}
                  ORDER BY time DESC, seq DESC LIMIT :limit"""
        return [_event(*row) for row in self._database.rows(sql, {**values, "limit": min(limit, 1 << 32)})]

    def at(self, seqs: Sequence[int]) -> dict[int, Event]:
        """By their places in this store's order of arrival."""
        sql = f"SELECT seq, {_COLUMNS} FROM events WHERE seq IN (SELECT value FROM json_each(?)) AND version <= ?"
        return {seq: _event(*row) for seq, *row in self._database.rows(sql, (json.dumps(seqs), EVENT_VERSION))}

    def has(self, stream: str, type: str | None = None) -> bool:
        sql = "SELECT 1 FROM events WHERE stream = ? AND +type = coalesce(?, type) LIMIT 1"
        return bool(self._database.value(sql, (stream, type)))

    def erase(self, stream: str, project: str, actor: Actor) -> None:
        """Replace a stream with a tombstone, and leave none of its text in the file or its WAL."""
        if not self.has(stream, TOMBSTONE):
            self.append(stream, TOMBSTONE, project, actor, {})
        # A checkpoint that meets another one gives up at once, without the usual wait.
        deadline = clock.now() + 30 * clock.SECOND
        while not self._database.empty_wal():
            if clock.now() > deadline:
                raise StoreError(f"{stream} is forgotten, but a reader keeps old text in the WAL. Forget it again.")
            clock.pause(50)

    def rebuild(self) -> int:
        """Fold every view again from the events. Returns the number of streams."""
        with self._database.transaction():
            for view in self.views:
                view.clear()
            streams = self._database.column("SELECT stream FROM events GROUP BY stream ORDER BY min(seq)")
            for stream in streams:
                self._fold(stream)
        return len(streams)

    def _insert(self, event: Event) -> bool:
        if event.type == TOMBSTONE:
            self._database.run("DELETE FROM events WHERE stream = ? AND type != ?", (event.stream, TOMBSTONE))
        elif self.has(event.stream, TOMBSTONE):
            return False
        elif event.type.endswith(SNAPSHOT):
            earlier = "DELETE FROM events WHERE stream = ? AND +type = ? AND (clock, id) < (?, ?)"
            self._database.run(earlier, (event.stream, event.type, event.clock, event.id))
            if self.has(event.stream, event.type):
                return False
        actor = event.actor._asdict()
        origin = actor.pop("origin")
        row = (*event[:5], origin, _compact(actor), event.replica, event.clock, event.time, _compact(event.body))
        sql = f"INSERT INTO events ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"
        return bool(self._database.run(sql, row))

    def _fold(self, stream: str) -> None:
        events = self.read(stream)
        revision = self._database.value("SELECT max(seq) FROM events WHERE stream = ?", (stream,))
        for view in self.views:
            view.update(stream, events, revision)


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _event(*row: Any) -> Event:
    id, stream, type, version, project, origin, actor, replica, tick, time, body = row
    stamped = Actor(origin, **json.loads(actor))
    return Event(id, stream, type, version, project, stamped, replica, tick, time, json.loads(body))
