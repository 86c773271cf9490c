"""What a task in review has handed in, kept true to its files."""

import os
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from agentbrain.base import clock, git, git_writes
from agentbrain.base.actor import Actor
from agentbrain.base.errors import BrainError
from agentbrain.base.intake import MAX_TASK_ITEMS
from agentbrain.base.locks import lock_called
from agentbrain.store.workspace import Workspace
from agentbrain.tasks.changes import base_of
from agentbrain.tasks.reader import TaskReader
from agentbrain.tasks.records import DEVELOPER, REVIEW, Task
from agentbrain.tasks.review import folding
from agentbrain.tasks.review.flags import flags_on_work
from agentbrain.tasks.review.records import OPENED, Result

if TYPE_CHECKING:
    from filelock import BaseFileLock

CHECKER = Actor("check", name="checks")


class Results:
    def __init__(self, workspace: Workspace, tasks: TaskReader) -> None:
        self._workspace = workspace
        self._tasks = tasks

    def lock(self, task: str) -> "BaseFileLock":
        """Held while checks run, and while a verdict is carried out."""
        return lock_called(self._workspace.database.path, "review", task)

    def recorded(self, task: str) -> Result | None:
        events = self._workspace.log.read(task)
        return folding.fold_result(events) if self._tasks.ids("id = :id AND status = :it", id=task, it=REVIEW) else None

    def look(self, task: Task) -> Result:
        """As `refresh`, unless checks are running: what they write must not be taken for an edit."""
        lock = self.lock(task.id)
        while True:
            with suppress(TimeoutError), lock.acquire(timeout=0.05):
                return self.refresh(task)
            if result := self.recorded(task.id):
                return result

    def refresh(self, task: Task) -> Result:
        """Record the result anew if its files or its claims have changed. The caller holds the lock."""
        events, known = self._workspace.log.read(task.id), self.recorded(task.id)
        claims, worker = folding.claims(events)[-MAX_TASK_ITEMS:], task.agent.id if task.agent else DEVELOPER
        tree = known.tree if known and task.worktree and not os.path.isdir(task.worktree.path) else self.tree(task)
        if known and (known.tree, known.claims, known.worker) == (tree, claims, worker):
            return known
        work_tree = known.work_tree if known and known.tree == tree else tree
        folder, base = self._tasks.folder_of(task), self._base(task) if tree else ""
        result = Result(
            worker=worker,
            requested_at=clock.iso(clock.now()),
            tree=tree,
            work_tree=work_tree,
            base=base,
            claims=claims,
            changed_files=git.files_between(folder, base, tree) if tree else [],
            flags=[],
        )
        sent_back = next((review.tree for review in reversed(folding.closed_reviews(events))), "")
        return self.open(task, replace(result, flags=list(flags_on_work(folder, result, sent_back))))

    def open(self, task: Task, result: Result) -> Result:
        names = ("worker", "tree", "work_tree", "base", "claims", "changed_files", "flags")
        self.append(task, OPENED, {name: value for name, value in asdict(result).items() if name in names})
        if opened := self.recorded(task.id):
            return opened
        raise BrainError(f"{task.id} is no longer in review.")

    def tree(self, task: Task) -> str:
        """Nothing, in a project that is not under git."""
        folder = self._tasks.folder_of(task)
        if task.worktree and folder != task.worktree.path:
            tip = git.tip(folder, task.worktree.branch)
            return tip and git.tree_of(folder, tip)
        without = folding.by_products(self._workspace.log.read(task.id))
        return git_writes.working_tree(folder, without) if self._tasks.checkout().git_dir else ""

    def append(self, task: Task, type: str, body: dict[str, Any], actor: Actor = CHECKER) -> None:
        self._workspace.log.append(task.id, type, task.project, actor, body)

    def _base(self, task: Task) -> str:
        folder = self._tasks.folder_of(task)
        return (base_of(task, folder) or head) if (head := git.head(folder)) else git.empty_tree(folder)
