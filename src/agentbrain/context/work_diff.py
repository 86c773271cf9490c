"""A task's work as a diff. It is read from git, and never stored."""

from agentbrain.base import git, git_writes
from agentbrain.tasks.changes import base_of
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import DONE, Task


def work_diff(parts: TaskParts, task: Task) -> str:
    """All since work on it began, committed or not. Of a merged task, what the merge brought."""
    checkout, folder = parts.reader.checkout(), parts.reader.folder_of(task)
    if task.merged:
        before = git.parents(checkout.main, task.merged.commit)
        return git.diff(checkout.main, before[0], task.merged.commit, "-M") if before[1:] else ""
    # What changes in a shared folder before a task begins, or after it ends, is not that task's.
    is_there = folder == task.worktree.path if task.worktree else task.agent and task.status != DONE
    if not (is_there and checkout.git_dir):
        return ""
    base = (base_of(task, folder) or head) if (head := git.head(folder)) else git.empty_tree(folder)
    return git.diff(folder, base, git_writes.working_tree(folder), "-M")
