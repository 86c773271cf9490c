"""Tasks lined up for one agent."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from agentbrain.base.errors import BrainError, NotFoundError
from agentbrain.base.ids import digest
from agentbrain.base.intake import distinct, required
from agentbrain.runner.launch import RunOptions
from agentbrain.runner.runs import Run, Runs, Show
from agentbrain.runner.waiting import wait_for
from agentbrain.store.directory import IN_SCOPE
from agentbrain.tasks.claims import TaskTaken
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import DONE, REVIEW, RUNNING, Task
from agentbrain.tasks.task_sessions import CRASHED, EDITOR, INTERRUPTED, STOPPED, USAGE_LIMIT

_UNFINISHED = f"status NOT IN ('{REVIEW}', '{DONE}')"
_HALTS = {USAGE_LIMIT: "hit a usage limit", CRASHED: "crashed", INTERRUPTED: "was interrupted", STOPPED: "was stopped"}

Tasks = list[Task]


@dataclass(frozen=True)
class QueueRun:
    runs: list[Run]
    left: Tasks
    halt: str | None
    """Why it stopped early, if it did."""


class TaskQueue:
    def __init__(self, parts: TaskParts, runs: Runs) -> None:
        self._parts = parts
        self._database = parts.workspace.database
        self._runs = runs

    def add(self, tasks: Sequence[str]) -> Tasks:
        """All or none. One that is queued already keeps its place. Returns the queue."""
        found = [self._parts.reader.get(id) for id in distinct(tasks, "tasks") or [required("", "task")]]
        for task in found:
            if task.status in (REVIEW, DONE):
                raise BrainError(f"{task.id} is finished ({task.status}), so nothing was queued. Leave it out.")
        with self._database.transaction():
            self._drop_finished()
            self._database.run_many("INSERT OR IGNORE INTO task_queue (task) VALUES (?)", [[t.id] for t in found])
        return self.list()

    def remove(self, task: str) -> Task:
        found = self._parts.reader.get(required(task, "task"))
        if found.id not in self._ids():
            raise NotFoundError(f"{found.id} is not queued. `agentbrain queue list` shows what is.")
        self._drop(found.id)
        return found

    def list(self) -> Tasks:
        """This project's, in order."""
        return [task for id in self._ids() if (task := self._parts.reader.load(id))]

    def run(
        self,
        agent: str,
        *,
        options: RunOptions | None = None,
        show: Show = print,
        on_start: Callable[[Task], None] = lambda _: None,
    ) -> QueueRun:
        """Give the tasks to an agent one after another, passing over those that another agent has."""
        options, runs, tried, halt = options or RunOptions(), [], set(), None
        while not halt and (id := next((id for id in self._ids() if id not in tried), None)):
            tried.add(id)
            with self._turn(id) as is_ours, suppress(TaskTaken):
                if is_ours:
                    on_start(self._parts.reader.get(id))
                    runs.append(run := self._run_one(agent, id, options, show))
                    # After a failover, the first agent is still at its limit.
                    agent = run.sessions[-1].agent_id
                    if not (halt := _halt(run)):
                        self._drop(id)
        self._drop_finished()
        return QueueRun(runs, self.list(), halt)

    def _run_one(self, agent: str, id: str, options: RunOptions, show: Show) -> Run:
        run = self._runs.run(agent, id, options=options, show=show)
        if run.sessions[-1].mode != EDITOR:
            return run
        task = wait_for(self._parts, id, options.timeout)
        return Run(task, [self._parts.sessions.get(session.session_id) for session in run.sessions])

    @contextmanager
    def _turn(self, id: str) -> Iterator[bool]:
        """A claim alone would not do: another run of the queue could claim a task just after it was handed in."""
        from filelock import FileLock, Timeout  # Slow to import.

        lock = FileLock(os.path.join(os.path.dirname(self._database.path), "queue", f"{digest(id)}.lock"), mode=0o600)
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked and id in self._ids()
        finally:
            if lock.is_locked and id not in self._ids():
                with suppress(OSError):
                    os.remove(lock.lock_file)
            lock.release()

    def _ids(self) -> Sequence[str]:
        self._parts.reader.checkout()
        sql = f"SELECT id FROM task_queue JOIN tasks ON id = task WHERE {_UNFINISHED} AND {IN_SCOPE} ORDER BY position"
        return self._database.column(sql, {"scope": json.dumps(self._parts.reader.family())})

    def _drop(self, id: str) -> None:
        self._database.run("DELETE FROM task_queue WHERE task = ?", (id,))

    def _drop_finished(self) -> None:
        self._database.run(
            f"DELETE FROM task_queue WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE id = task AND {_UNFINISHED})"
        )


def _halt(run: Run) -> str | None:
    last = run.sessions[-1]
    if last.mode == EDITOR and run.task.status == RUNNING:
        return f"{last.agent_id} still has {run.task.id} at the time limit"
    return f"{last.agent_id} {_HALTS[last.ending]}" if last.ending in _HALTS else None
