"""A git worktree for each task."""

from agentbrain.base import git
from agentbrain.base.errors import BrainError
from agentbrain.base.marker import ignore_state
from agentbrain.store.workspace import Workspace
from agentbrain.tasks.entries import WORKTREE
from agentbrain.tasks.folding import WORKTREES
from agentbrain.tasks.reader import TaskReader
from agentbrain.tasks.records import Task


class Worktrees:
    def __init__(self, workspace: Workspace, tasks: TaskReader) -> None:
        self._workspace = workspace
        self._tasks = tasks

    def add(self, task: str = "") -> Task:
        found, checkout = self._tasks.get(task), self._tasks.checkout()
        if found.worktree:
            return found
        self._check_possible()
        ignore_state(checkout)
        branch, base = f"agentbrain/{found.id}", git.head(checkout.main)
        git.run_git(checkout.main, "worktree", "add", "-b", branch, f"{WORKTREES}/{found.id}", base)
        body = {"branch": branch, "base": base, "base_branch": git.branch(checkout.main)}
        self._workspace.log.append(found.id, WORKTREE, found.project, self._tasks.caller().actor, body)
        return self._tasks.get(found.id)

    def _check_possible(self) -> None:
        if not git.head(self._tasks.checkout().main):
            raise BrainError("A worktree needs a commit to start from. Commit first, or pass --no-worktree.")
