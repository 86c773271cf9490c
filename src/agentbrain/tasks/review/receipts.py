"""Running a result's checks in its folder, and recording what they showed of exactly which tree."""

from collections.abc import Sequence
from dataclasses import asdict

from agentbrain.base import clock, git
from agentbrain.base.ids import digest
from agentbrain.store.workspace import Workspace
from agentbrain.tasks.reader import TaskReader
from agentbrain.tasks.records import Task
from agentbrain.tasks.review.checks import run_check
from agentbrain.tasks.review.policy import Policy
from agentbrain.tasks.review.records import CHECKED, Check, Result
from agentbrain.tasks.review.results import Results

_ATTEMPTS = 3
_RESTLESS = "Tracked files changed each time that the checks ran, so no receipt holds. A check must leave them alone."


class Receipts:
    def __init__(self, workspace: Workspace, tasks: TaskReader, results: Results) -> None:
        self._workspace = workspace
        self._tasks = tasks
        self._results = results

    def obtain(self, task: Task, result: Result, policy: Policy) -> None:
        """The caller holds the lock. It stops early if the task leaves review, or the user gives a verdict."""
        for _ in range(_ATTEMPTS):
            began = clock.now()
            checks = self._run_all(task, result, policy)
            made, is_unchanged = self._aftermath(task, result, began)
            self._record(task, result, policy, checks if is_unchanged else [], made)
            if is_unchanged or not checks:
                return
            result = self._results.refresh(task)
        failed = Check(checks[-1].command, False, None, _RESTLESS, 0, checks[-1].at)
        self._record(task, result, policy, [failed], [])

    def _run_all(self, task: Task, result: Result, policy: Policy) -> list[Check]:
        def is_wanted() -> bool:
            now = self._results.recorded(task.id)
            return now is not None and now.override == result.override

        folder, patterns = self._tasks.folder_of(task), self._workspace.projects.redact_patterns(task.project)
        checks = []
        for command in policy.checks:
            if (check := run_check(command, folder, policy.check_minutes, patterns, is_wanted)) is None:
                return []
            checks.append(check)
        return checks

    def _aftermath(self, task: Task, result: Result, began: int) -> tuple[list[str], bool]:
        """What the checks made, and whether all else is as it was. What an agent was seen to write is not theirs."""
        folder, tree = self._tasks.folder_of(task), self._results.tree(task)
        if tree == result.tree:
            return [], True
        sql = "SELECT text FROM feed WHERE kind = 'edit' AND folder = ? AND time >= ?"
        before = git.files_in(folder, result.tree)
        others = {*before, *self._workspace.database.column(sql, (folder, began))}
        changed = git.files_between(folder, result.tree, tree)
        made = [path for path in changed if path not in others]
        return _outermost(made, list(others)), made == changed

    def _record(self, task: Task, result: Result, policy: Policy, checks: Sequence[Check], made: list[str]) -> None:
        body = {"tree": result.tree, "commands": digest(policy.checks), "checks": list(map(asdict, checks))}
        if checks or made:
            self._results.append(task, CHECKED, body | {"by_products": made})


def _outermost(made: Sequence[str], others: Sequence[str]) -> list[str]:
    """A new folder stands for all that is in it."""
    old = {place for path in others for place in _places(path)}
    return sorted({next((place for place in _places(path) if place not in old), path) for path in made})


def _places(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
