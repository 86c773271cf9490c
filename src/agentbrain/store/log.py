"""The event log. Events are the truth; views are folded from them in the same transaction."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from agentbrain.base import clock
from agentbrain.base.actor import Actor
from agentbrain.base.errors import StoreError
from agentbrain.base.ids import new_id
from agentbrain.base.intake import clean
from agentbrain.base.redaction import REDACTED
from agentbrain.store.copies import copies_beside
from agentbrain.store.database import Database
from agentbrain.store.events import COLUMNS, EVENT_VERSION, SNAPSHOT, from_row, to_row
from agentbrain.store.events import TOMBSTONE as TOMBSTONE
from agentbrain.store.events import Event as Event
from agentbrain.store.heeding import heeded

_VALUES = ", ".join("?" for _ in COLUMNS.split())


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

    def merge(self, events: Iterable[Event]) -> list[Event]:
        """Add finished events, and return the new ones. Order and repetition make no difference to the result."""
        with self.batch() as changed:
            new = [event for event in events if self._insert(event)]
            changed.update(dict.fromkeys(event.stream for event in new))
        return new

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
        """A stream's events in the order in which they fold, less any of a newer version and any that do not count."""
        sql = f"SELECT {COLUMNS} FROM events WHERE stream = ? AND version <= ? ORDER BY clock, id"
        return heeded(list(map(from_row, self._database.rows(sql, (stream, EVENT_VERSION)))))

    def newest(self, where: str, limit: int, **values: Any) -> list[Event]:
        """Across all streams. `where` is our own SQL."""
        sql = f"""SELECT {COLUMNS} FROM events WHERE {where} AND version <= {EVENT_VERSION}
                  ORDER BY time DESC, seq DESC LIMIT :limit"""
        found = map(from_row, self._database.rows(sql, {**values, "limit": min(limit, 1 << 32)}))
        return [counted for event in found for counted in self._as_counted(event)]

    def stored(self, where: str, limit: int, **values: Any) -> dict[int, Event]:
        """By `seq` and in its order, exactly as they are kept, whether or not they count."""
        sql = f"SELECT seq, {COLUMNS} FROM events WHERE {where} ORDER BY seq LIMIT :limit"
        return {row[0]: from_row(row[1:]) for row in self._database.rows(sql, {**values, "limit": limit})}

    def at(self, seqs: Sequence[int]) -> dict[int, Event]:
        """By their places in this store's order of arrival."""
        sql = f"SELECT seq, {COLUMNS} FROM events WHERE seq IN (SELECT value FROM json_each(?)) AND version <= ?"
        rows = self._database.rows(sql, (json.dumps(seqs), EVENT_VERSION))
        return {row[0]: counted for row in rows for counted in self._as_counted(from_row(row[1:]))}

    def has(self, stream: str, type: str | None = None) -> bool:
        """Only trusted events of a version that we know are looked at."""
        sql = """SELECT 1 FROM events WHERE stream = ? AND +type = coalesce(?, type)
                 AND is_trusted AND version <= ? LIMIT 1"""
        return bool(self._database.value(sql, (stream, type, EVENT_VERSION)))

    def erase(self, stream: str, project: str, actor: Actor) -> None:
        """Replace a stream with a tombstone, and leave none of its text in the file or its WAL."""
        if not self.has(stream, TOMBSTONE):
            self.append(stream, TOMBSTONE, project, actor, {})
        self.wipe(stream)

    def wipe(self, stream: str) -> None:
        """Leave none of the text that a tombstone has replaced in the WAL."""
        # A checkpoint that meets another one gives up at once, without the usual wait.
        deadline = clock.now() + 30 * clock.SECOND
        while not self._database.empty_wal():
            if clock.now() > deadline:
                raise StoreError(f"{stream} is forgotten, but a reader keeps old text in the WAL. Forget it again.")
            clock.pause(50)
        if copies := copies_beside(self._database.path):
            self._notify(f"Forgetting does not reach these copies of the store. Delete them too: {', '.join(copies)}")

    def rebuild(self) -> int:
        """Fold every view again from the events. Returns the number of streams."""
        with self._database.transaction():
            for view in self.views:
                view.clear()
            streams = self._database.column("SELECT stream FROM events GROUP BY stream ORDER BY min(seq)")
            for stream in streams:
                self._fold(stream)
        return len(streams)

    def _as_counted(self, event: Event) -> list[Event]:
        return [event] if event.is_trusted else [each for each in self.read(event.stream) if each.id == event.id]

    def _insert(self, event: Event) -> bool:
        if event.is_trusted and event.version <= EVENT_VERSION and event.type == TOMBSTONE:
            self._database.run("DELETE FROM events WHERE stream = ? AND type != ?", (event.stream, TOMBSTONE))
        elif self.has(event.stream, TOMBSTONE) or (event.type.endswith(SNAPSHOT) and not self._make_room(event)):
            return False
        sql = f"INSERT INTO events ({COLUMNS}) VALUES ({_VALUES}) ON CONFLICT (id) DO NOTHING"
        return bool(self._database.run(sql, to_row(event))) or (self._displace(event) and self._insert(event))

    def _make_room(self, snapshot: Event) -> bool:
        """False if a later one is here. One that is not trusted never takes the place of one that is."""
        alike = "FROM events WHERE stream = ?1 AND +type = ?2 AND version = ?3"
        values = (snapshot.stream, snapshot.type, snapshot.version, snapshot.is_trusted, snapshot.clock, snapshot.id)
        self._database.run(f"DELETE {alike} AND is_trusted <= ?4 AND (clock, id) < (?5, ?6)", values)
        return not self._database.value(f"SELECT 1 {alike} AND is_trusted >= ?4 AND (clock, id) > (?5, ?6)", values)

    def _displace(self, event: Event) -> bool:
        """A trusted copy of an event takes the place of one that is not, whose words may differ."""
        sql = "DELETE FROM events WHERE id = ? AND NOT is_trusted RETURNING stream"
        streams = self._database.column(sql, (event.id,)) if event.is_trusted else []
        with self.batch() as changed:
            changed.update(dict.fromkeys(streams))
        return bool(streams)

    def _fold(self, stream: str) -> None:
        events = self.read(stream)
        revision = self._database.value("SELECT max(seq) FROM events WHERE stream = ?", (stream,))
        for view in self.views:
            view.update(stream, events, revision)
