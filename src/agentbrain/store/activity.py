"""Short-lived facts about sessions. They are local, outside the log, and they expire."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from agentbrain.base import clock
from agentbrain.base.actor import Actor
from agentbrain.base.home import store_path
from agentbrain.store.database import FORMAT_VERSION, Database

KEPT_DAYS = 30
PRESENCE_KEPT = 2 * clock.DAY

_PASSING_WAIT = 250


@contextmanager
def activity_store(home: str) -> Iterator[Database | None]:
    """The store if it is ready. Creating or migrating it is slow, and a session's start has done that."""
    if not os.path.exists(store_path(home)):
        yield None
        return
    with closing(Database(store_path(home), wait_seconds=1.5)) as database:
        # Activity is not worth a wait for the disk.
        database.run("PRAGMA synchronous = NORMAL")
        yield database if database.version == FORMAT_VERSION else None


@contextmanager
def in_passing(database: Database, wait: int = _PASSING_WAIT) -> Iterator[None]:
    """A write that rides on other work. It waits for no disk, and soon raises StoreError if the store is locked."""
    with database.waiting_at_most(wait), database.unsynced_transaction():
        yield


class Activity:
    """Each fact has a kind and a key, and belongs to one session or one of its subagents."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, actor: Actor, kind: str, key: str, value: str = "", project: str = "") -> bool:
        """Returns False, and changes nothing, if the fact is there already."""
        row = (kind, key, actor.session, actor.subagent, project, clock.now(), value)
        return bool(self._database.run("INSERT OR IGNORE INTO activity VALUES (?, ?, ?, ?, ?, ?, ?)", row))

    def renew(self, actor: Actor, kind: str, key: str, value: str = "") -> None:
        """Record a fact as the newest, whether or not it is there already."""
        row = (kind, key, actor.session, actor.subagent, clock.now(), value)
        self._database.run("INSERT OR REPLACE INTO activity VALUES (?, ?, ?, ?, '', ?, ?)", row)

    def keys(self, actor: Actor, kind: str) -> list[str]:
        sql = "SELECT key FROM activity WHERE session = ? AND kind = ? AND subagent = ? ORDER BY rowid"
        return self._database.column(sql, (actor.session, kind, actor.subagent))

    def value(self, actor: Actor, kind: str, key: str) -> str | None:
        sql = "SELECT value FROM activity WHERE kind = ? AND key = ? AND session = ? AND subagent = ?"
        return next(iter(self._database.column(sql, (kind, key, actor.session, actor.subagent))), None)

    def clear(self, actor: Actor, kind: str) -> None:
        sql = "DELETE FROM activity WHERE session = ? AND kind = ? AND subagent = ?"
        self._database.run(sql, (actor.session, kind, actor.subagent))

    def take(self, kind: str, key: str) -> tuple[str, str, str] | None:
        """Remove the newest such fact, whoever it belongs to, and return its session, subagent and value."""
        sql = """DELETE FROM activity WHERE rowid = (SELECT max(rowid) FROM activity WHERE kind = ? AND key = ?)
                 RETURNING session, subagent, value"""
        return next(iter(self._database.rows(sql, (kind, key))), None)

    def find(self, kind: str, key: str) -> tuple[str, str, str] | None:
        sql = "SELECT session, subagent, value FROM activity WHERE kind = ? AND key = ? ORDER BY rowid DESC"
        return next(iter(self._database.rows(sql, (kind, key))), None)

    def knows(self, session: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM activity WHERE session = ? LIMIT 1", (session,)))

    def count(self, kind: str, projects: Sequence[str]) -> int:
        sql = "SELECT count(*) FROM activity WHERE kind = ? AND project IN (SELECT value FROM json_each(?))"
        return int(self._database.value(sql, (kind, json.dumps(projects))))

    def expire(self) -> None:
        for table in ("activity", "feed", "spoken"):
            self._database.run(f"DELETE FROM {table} WHERE time < ?", (clock.now() - KEPT_DAYS * clock.DAY,))
        for table in ("presence", "chat"):
            self._database.run(f"DELETE FROM {table} WHERE time < ?", (clock.now() - PRESENCE_KEPT,))
