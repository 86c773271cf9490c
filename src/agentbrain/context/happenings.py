"""What happened in a project: the log's events and the feed's lines as one stream, for the user's screens."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentbrain.base import clock
from agentbrain.base.errors import UsageError
from agentbrain.base.intake import at_least_one, comparable, one_of
from agentbrain.context.happening_words import (
    ABOUT_A_MEMORY,
    EVENTS,
    KINDS,
    LINES,
    USER,
    Happening,
    from_event,
    from_line,
)
from agentbrain.guard.review_queue import is_sealed
from agentbrain.memory.records import Decision, Fact, Lesson
from agentbrain.memory.streams import stream_of
from agentbrain.store.directory import GLOBAL, IN_SCOPE
from agentbrain.store.log import Event
from agentbrain.tasks.entries import CHECKPOINT, UNIT
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.timeline import MEMORY_FIELDS

__all__ = ["KINDS", "Filter", "Happening", "Happenings", "News", "Page"]

_LOG, _FEED = 0, 1
# SQL can only rule out what cannot match. So many rows are put into words before a page ends short.
_MOST_READ = 1000
_MOST_WORDS = 8

# What judges a memory is told with that memory's words.
_EVENT_HOLDS = f"""(actor LIKE :clue OR body LIKE :clue OR +type IN {ABOUT_A_MEMORY} AND EXISTS (
                    SELECT 1 FROM events AS told WHERE told.stream = events.stream AND told.body LIKE :clue))"""
_TASKS_STREAMS = """stream IN (SELECT :task UNION ALL SELECT id FROM checkpoints WHERE task = :task
                               UNION ALL SELECT id FROM messages WHERE task = :task)"""
_TASKS_LINES = """seq IN (SELECT seq FROM task_sessions AS own JOIN feed ON session IN (id, nullif(client_session, ''))
                          WHERE task = :task AND time >= started AND (time <= ended OR NOT ended))"""


@dataclass(frozen=True, kw_only=True)
class Filter:
    """What is empty lets everything through."""

    agent: str = ""
    task: str = ""
    kinds: Sequence[str] = ()
    text: str = ""
    """Words that must all be in the stored text or the agent's name."""


class Page(NamedTuple):
    happenings: list[Happening]
    """The newest first."""
    older: str
    """Give it as `before` for the next page. Empty on the last."""


class News(NamedTuple):
    happenings: list[Happening]
    """In the order of their times."""
    cursor: str


class _Place(NamedTuple):
    time: int
    source: int
    seq: int


EVERYTHING = Filter()


class Happenings:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
        self._workspace = parts.workspace
        self._database = parts.workspace.database

    def page(self, wanted: Filter = EVERYTHING, *, before: str = "", limit: int = 50) -> Page:
        place = _Place(*_numbers(before, 3)) if before else _Place(clock.FOREVER, _FEED, 0)
        found: list[Happening] = []
        size, read = at_least_one(limit, "limit") + 1, 0
        while read < _MOST_READ:
            places = sorted(self._before(place, wanted, size), reverse=True)[:size]
            for each, happening in zip(places, self._read(places, wanted), strict=True):
                if happening and len(found) == limit:
                    return Page(found, _cursor(*place))
                found += [happening] if happening else []
                place = each
            if len(places) < size:
                return Page(found, "")
            read, size = read + size, size * 2
        return Page(found, _cursor(*place))

    def cursor(self) -> str:
        """The present, from which to follow."""
        return _cursor(*(self._database.value(f"SELECT max(seq) FROM {table}") or 0 for table in ("events", "feed")))

    def since(self, cursor: str, wanted: Filter = EVERYTHING, *, limit: int = 500) -> News:
        """What has arrived after a cursor, whatever its time. Of more than `limit`, the next call gives the rest."""
        last, newest, places = _numbers(cursor, 2), _numbers(self.cursor(), 2), []
        for source, table, where, values in self._sources(wanted, "+"):
            sql = f"""SELECT time, {source}, seq FROM {table} NOT INDEXED
                      WHERE seq > :last AND seq <= :newest AND {where} ORDER BY seq LIMIT :limit"""
            rows = self._database.rows(sql, {**values, "last": last[source], "newest": newest[source], "limit": limit})
            newest[source] = rows[-1][2] if len(rows) == limit else newest[source]
            places += map(_Place._make, rows)
        return News(list(filter(None, self._read(sorted(places), wanted))), _cursor(*newest))

    def agents(self) -> list[str]:
        """Those seen lately, to choose a filter from."""
        sql = f"""SELECT name FROM presence WHERE {IN_SCOPE} UNION SELECT agent FROM task_sessions WHERE {IN_SCOPE}"""
        return sorted({USER, *self._database.column(sql, {"scope": self._scope()})})

    def objectives(self, tasks: Iterable[str]) -> dict[str, str]:
        """By the ids of those that are known."""
        sql = """SELECT stream, body ->> 'content' FROM events
                 WHERE stream IN (SELECT value FROM json_each(?)) AND +type = ?"""
        return {id: str(words) for id, words in self._database.rows(sql, (json.dumps(list(tasks)), UNIT))}

    def is_capturing(self) -> bool:
        return self._workspace.feed.is_capturing(self._workspace.projects.for_reading(""))

    def _before(self, place: _Place, wanted: Filter, limit: int) -> Iterator[_Place]:
        # A task's few rows are found sooner by its own indexes than by their times.
        for source, table, where, values in self._sources(wanted, "+" if wanted.task else ""):
            sql = f"""SELECT time, {source}, seq FROM {table}
                      WHERE {"+" if wanted.task else ""}time <= :time AND (time, {source}, seq) < (:time, :source, :seq)
                      AND {where} ORDER BY time DESC, seq DESC LIMIT :limit"""
            yield from map(_Place._make, self._database.rows(sql, {**values, **place._asdict(), "limit": limit}))

    def _sources(self, wanted: Filter, unindexed: str) -> Iterator[tuple[int, str, str, dict[str, Any]]]:
        kinds = {one_of(kind, KINDS, "kind") for kind in wanted.kinds} or set(KINDS)
        types = [type for type, (kind, _) in EVENTS.items() if kind in kinds] + [CHECKPOINT] * ("commit" in kinds)
        lines = [line for line, (kind, _) in LINES.items() if kind in kinds]
        # LIKE ignores the case of ASCII alone, and JSON writes some characters otherwise.
        clues = re.findall(r"[\w./-]+", " ".join(filter(str.isascii, [*wanted.text.split(), wanted.agent])))[
            :_MOST_WORDS
        ]
        values = {"scope": self._scope(), "task": wanted.task, **{f"clue{n}": f"%{c}%" for n, c in enumerate(clues)}}
        for source, table, column, among, of_task, holding in (
            (_LOG, "events", f"{unindexed}type", types, _TASKS_STREAMS, _EVENT_HOLDS),
            (_FEED, "feed", "+kind", lines, _TASKS_LINES, "(agent LIKE :clue OR text LIKE :clue)"),
        ):
            where = [
                f"{column} IN (SELECT value FROM json_each(:among))",
                IN_SCOPE,
                *([of_task] if wanted.task else []),
            ]
            where += [holding.replace(":clue", f":clue{n}") for n in range(len(clues))]
            if among:
                yield source, table, " AND ".join(where), {**values, "among": json.dumps(among)}

    def _read(self, places: Sequence[_Place], wanted: Filter) -> Iterator[Happening | None]:
        """One for each place: None where it does not pass, or has just been erased."""
        seqs = [[place.seq for place in places if place.source == source] for source in (_LOG, _FEED)]
        events = self._workspace.log.at(seqs[_LOG])
        lines = self._workspace.feed.with_tasks(seqs[_FEED])
        titles, actor = self._titles(list(events.values())), self._workspace.actor
        for _, source, seq in places:
            happening = None
            if source == _FEED and seq in lines and not is_sealed(self._database, actor, lines[seq][0].session):
                happening = from_line(*lines[seq])
            elif source == _LOG and seq in events and not self._is_hidden(events[seq]):
                happening = from_event(events[seq], titles)
            yield happening if happening and _passes(happening, wanted) else None

    def _is_hidden(self, event: Event) -> bool:
        return not self._workspace.is_user and self._parts.memories.is_hidden(event.stream)

    def _titles(self, events: Sequence[Event]) -> dict[str, str]:
        ids = {id for event in events for name in MEMORY_FIELDS for id in event.body.get(name, [])}
        ids |= {event.stream for event in events if event.type in ABOUT_A_MEMORY}
        return {
            stream_of(each.id): each.action
            if isinstance(each, Decision)
            else each.insight
            if isinstance(each, Lesson)
            else each.fact
            for each in self._parts.memories.by_ids(ids)
            if isinstance(each, Decision | Lesson | Fact)
        }

    def _scope(self) -> str:
        directory, project = self._workspace.directory, self._workspace.projects.for_reading("")
        return json.dumps([GLOBAL, *directory.family(project)] if project else directory.visible(project))


def _passes(happening: Happening, wanted: Filter) -> bool:
    words = comparable(f"{happening.agent} {happening.text}")
    return (
        comparable(wanted.agent) in ("", comparable(happening.agent))
        and (not wanted.kinds or happening.kind in map(comparable, wanted.kinds))
        and all(word in words for word in comparable(wanted.text).split())
    )


def _cursor(*numbers: int) -> str:
    return "_".join(map(str, numbers))


def _numbers(cursor: str, count: int) -> list[int]:
    if not re.fullmatch("_".join([r"-?[0-9]{1,18}"] * count), cursor):
        raise UsageError("That is no place in the activity. Start again from the newest.")
    return list(map(int, cursor.split("_")))
