"""Carrying out an approval. Git and the store cannot share a transaction, so the intent is recorded first."""

from dataclasses import asdict, replace

from agentbrain.base import git, git_writes
from agentbrain.base.errors import BrainError
from agentbrain.tasks.merges import Landing, Merges
from agentbrain.tasks.records import Task
from agentbrain.tasks.review.closing import Closing
from agentbrain.tasks.review.records import HELD, LANDING, Result, Ruling
from agentbrain.tasks.review.results import Results


class Approving:
    """The caller holds the review's lock."""

    def __init__(self, results: Results, merges: Merges, closing: Closing) -> None:
        self._results = results
        self._merges = merges
        self._closing = closing

    def approve(self, task: Task, result: Result, ruling: Ruling, *, needs_receipt: bool) -> bool:
        """False if the base has moved. The task's folder then holds the merged result, which is yet to be checked."""
        if not task.worktree:
            self._closing.close(task, result, ruling)
            return True
        try:
            with self._merges.one_at_a_time():
                landing = self._merges.prepare(task, result.tree)
                tree = git.tree_of(task.worktree.path, landing.commit)
                if needs_receipt and tree != result.tree and landing.commit != landing.onto:
                    self._catch_up(task, replace(result, tree=tree, base=landing.onto), landing)
                    return False
                body = {"work_tree": result.work_tree, "landing": asdict(landing), "ruling": asdict(ruling)}
                self._results.append(task, LANDING, body)
                self._merges.land(task, landing)
        except BrainError as error:
            self.hold(task, result, str(error))
            if not ruling.override and str(error) != result.held:
                self._closing.tell_worker(task, result, f"{task.id} is approved, but still in review. {error}")
            return True
        self._finish(task, result, ruling, landing)
        return True

    def recover(self, task: Task, result: Result) -> bool:
        """Close a review whose merge landed just before a crash. False if there is no such merge."""
        if result.landing is None or not self._merges.has_landed(result.landing[0]):
            return False
        self._finish(task, result, result.landing[1], result.landing[0])
        return True

    def hold(self, task: Task, result: Result, reason: str) -> None:
        self._results.append(task, HELD, {"work_tree": result.work_tree, "reason": reason})

    def _finish(self, task: Task, result: Result, ruling: Ruling, landing: Landing) -> None:
        self._closing.close(task, result, ruling, landing)
        with self._merges.one_at_a_time():
            self._merges.tidy(task)

    def _catch_up(self, task: Task, merged: Result, landing: Landing) -> None:
        """Recorded first, so that the new files are never taken for an edit, which would void the votes."""
        worktree = self._merges.worktree_of(task)
        self._results.open(task, merged)
        before = git.tip(worktree.path, worktree.branch)
        git_writes.fast_forward(worktree.path, worktree.branch, before, landing.commit)
