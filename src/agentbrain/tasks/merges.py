"""Bringing a task's work into the branch that it began from.

The merge is made beside every working tree and lands by a fast-forward, so a conflict leaves nothing half done.
"""

import os
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass

from agentbrain.base import git, git_writes
from agentbrain.base.actor import Actor
from agentbrain.base.budget import clip_line
from agentbrain.base.errors import BrainError
from agentbrain.base.wording import listed, word
from agentbrain.store.workspace import Workspace
from agentbrain.tasks.entries import MERGED
from agentbrain.tasks.inner_repositories import unpushed_submodules, untracked_repositories
from agentbrain.tasks.reader import TaskReader
from agentbrain.tasks.records import Task, Worktree
from agentbrain.tasks.worktrees import Worktrees

_SUBJECT_CHARS = 60


class CannotMerge(BrainError):
    """Nothing was merged, and nothing was lost."""


@dataclass(frozen=True)
class Landing:
    into: str
    onto: str
    """That branch's commit."""
    commit: str
    """What it becomes. The same, if there is nothing new to merge."""


@dataclass(frozen=True)
class Merge:
    task: Task
    files: list[str]


class Merges:
    def __init__(self, workspace: Workspace, tasks: TaskReader, worktrees: Worktrees) -> None:
        self._workspace = workspace
        self._tasks = tasks
        self._worktrees = worktrees

    def merge(self, task: Task) -> Merge:
        """Everything in its worktree, committed or not."""
        worktree = self.worktree_of(task)
        if task.is_owned:
            self._worktrees._check_unused(task, "End that session first")
        with self.one_at_a_time():
            _check_can_be_committed(task.id, worktree)
            landing = self.prepare(task, git_writes.working_tree(worktree.path))
            self.land(task, landing)
            self.record(task, landing, self._tasks.caller().actor)
            self.tidy(task)
        return self.outcome(self._tasks.get(task.id))

    def one_at_a_time(self) -> AbstractContextManager[object]:
        return self._worktrees._one_at_a_time()

    def worktree_of(self, task: Task) -> Worktree:
        if task.worktree:
            return task.worktree
        if task.merged:
            raise CannotMerge(f"{task.id} is merged already, as {task.merged.commit[:10]}.")
        raise CannotMerge(f"{task.id} has no worktree. If it had one, `agentbrain worktree add {task.id}` restores it.")

    def prepare(self, task: Task, tree: str) -> Landing:
        """Commit a tree on the task's branch, and make the merge, which nothing points to yet."""
        worktree, into = self.worktree_of(task), self._worktrees._target(task)
        folder, subject = worktree.path, clip_line(task.objective, _SUBJECT_CHARS)
        _check_can_be_committed(task.id, worktree)
        if not into:
            raise CannotMerge("The main checkout is on no branch. Switch to the one to merge into.")
        work = git_writes.snapshot(folder, worktree.branch, tree, f"{subject}\n\nAgent-Brain-Task: {task.id}")
        onto = git.tip(folder, into)
        if git.is_ancestor(folder, work, onto):
            return Landing(into, onto, onto)
        if (ancestry := git.parents(folder, work))[1:] and ancestry[0] == onto:
            return Landing(into, onto, work)
        merged = git_writes.merge_trees(folder, onto, work)
        if merged.conflicts:
            raise CannotMerge(
                f"{task.id} conflicts with {word(into)} in {listed(merged.conflicts)}, so nothing was merged. "
                f"In {folder}, run `git merge {into}`, resolve the conflicts and commit. Then try again."
            )
        message = f"Merge {worktree.branch}: {subject}"
        return Landing(into, onto, git_writes.commit_tree(folder, merged.tree, [onto, work], message))

    def land(self, task: Task, landing: Landing) -> None:
        main = self._tasks.checkout().main
        try:
            git_writes.fast_forward(main, landing.into, landing.onto, landing.commit)
        except git.GitError as error:
            folder = git_writes.checked_out_at(main, landing.into) or main
            in_the_way = sorted({*git.uncommitted_files(folder)} & {*self._files(landing)})
            cause = f"It would overwrite your changes to {listed(in_the_way)}. Commit or stash them, then try again."
            raise CannotMerge(f"{task.id} was not merged. {cause if in_the_way else error}") from error

    def has_landed(self, landing: Landing) -> bool:
        main = self._tasks.checkout().main
        tip = git.tip(main, landing.into)
        return bool(tip) and git.has_commit(main, landing.commit) and git.is_ancestor(main, landing.commit, tip)

    def record(self, task: Task, landing: Landing, actor: Actor) -> None:
        body = {"branch": self.worktree_of(task).branch, **asdict(landing)}
        self._workspace.log.append(task.id, MERGED, task.project, actor, body)

    def tidy(self, task: Task) -> None:
        """Remove the worktree, unless something in it was not merged."""
        try:
            self._worktrees._prune(self._tasks.get(task.id), dry_run=False)
        except BrainError as error:
            self._workspace.notify(f"The worktree stays, and `agentbrain worktree prune` removes it later. {error}")

    def outcome(self, task: Task) -> Merge:
        [*_, merged] = (event.body for event in self._workspace.log.read(task.id) if event.type == MERGED)
        return Merge(task, self._files(Landing(merged["into"], merged["onto"], merged["commit"])))

    def _files(self, landing: Landing) -> list[str]:
        return git.files_between(self._tasks.checkout().main, landing.onto, landing.commit)


def _check_can_be_committed(task: str, worktree: Worktree) -> None:
    """A snapshot must hold all of the work, and nothing that is half done."""
    folder = worktree.path
    if not os.path.exists(os.path.join(folder, ".git")):
        raise CannotMerge(f"{folder} is gone. `agentbrain worktree add {task}` restores it from its branch.")
    if git_writes.is_mid_operation(folder):
        raise CannotMerge(f"A merge or a rebase is unfinished in {folder}. Finish or abort it, then try again.")
    if git.branch(folder) != worktree.branch:
        raise CannotMerge(f"{folder} is no longer on {worktree.branch}. Bring its work to that branch first.")
    # A stash or a squash leaves its conflicts with no operation under way.
    entries = filter(None, git.run_git(folder, "ls-files", "--unmerged", "-z").split("\0"))
    if conflicts := sorted({entry.partition("\t")[2] for entry in entries}):
        raise CannotMerge(f"{folder} has conflicts in {listed(conflicts)}. Resolve and `git add` them, then try again.")
    if inner := untracked_repositories(folder):
        raise CannotMerge(
            f"A merge would leave out the files of {listed(inner)} in {folder}, which git takes for a repository of "
            "its own. Delete its .git, ignore it or make it a submodule, then try again."
        )
    if inner := list(unpushed_submodules(folder, worktree.base)):
        raise CannotMerge(
            f"A merge would leave out the work in the submodule {listed(inner)} of {folder}. "
            "Commit and push it there, then try again."
        )
