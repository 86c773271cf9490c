"""The tables that index tasks and checkpoints, kept in step with the log."""

import json
from collections.abc import Sequence

from agentbrain.base import clock
from agentbrain.store.database import LISTED, Database
from agentbrain.store.log import Change, Event
from agentbrain.tasks.entries import CHECKPOINT, HANDOFF
from agentbrain.tasks.folding import fold_task


class TaskView:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, changes: Sequence[Change]) -> None:
        streams = (json.dumps([change.stream for change in changes]),)
        for table in ("tasks", "checkpoints"):
            self._database.run(f"DELETE FROM {table} WHERE id IN {LISTED}", streams)
        for stream, events, _ in changes:
            self._update(stream, events)

    def _update(self, stream: str, events: Sequence[Event]) -> None:
        if task := fold_task(events):
            is_ours = task.is_owned and not task.elsewhere
            agent, owner = (task.agent.id, task.agent.session_id * is_ours) if task.agent else ("", "")
            where = bool(task.worktree), bool(task.elsewhere)
            times = map(clock.from_iso, (task.created_at, task.updated_at))
            row = (stream, task.project, task.status, agent, owner, task.worker or "", *where, *times)
            self._database.run("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        for event in events[:1]:
            if event.type in (CHECKPOINT, HANDOFF) and event.body.get("unit"):
                sql = "INSERT INTO checkpoints VALUES (?, ?, ?)"
                self._database.run(sql, (stream, event.body["unit"], event.time))

    def clear(self) -> None:
        self._database.run("DELETE FROM tasks; DELETE FROM checkpoints")
