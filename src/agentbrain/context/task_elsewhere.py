"""What a brief says of work that was done on another machine. Sync brings a task's record, and never its files."""

from contextlib import suppress

from agentbrain.base import git
from agentbrain.base.budget import clip
from agentbrain.base.wording import listed, word
from agentbrain.tasks.changes import GitState
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import DONE, Task

_CHECKPOINTS_READ = 50
_NOT_HERE = "Its uncommitted files and any worktree are there, not here."
_ADVICE = "Check which completed items are here. If any are missing, ask the user to push them from there."


def left_on_another_machine(parts: TaskParts, task: Task, folder: str, width: int) -> str:
    if task.status == DONE:
        return ""
    checkpoints = [] if task.is_owned and task.elsewhere else parts.checkpoints.list(task.id, limit=_CHECKPOINTS_READ)
    handoff = next((each for each in checkpoints if each.stop_reason), None)
    if handoff is None:
        return _NOT_HERE if task.elsewhere else ""
    events = parts.workspace.log.read(task.id)
    # The user here may have handed off for an owner that was there.
    if not any(each.actor.source and each.body.get("session") == handoff.agent.session_id != "" for each in events):
        return _NOT_HERE if task.elsewhere else ""
    state = handoff.git
    if not state.head:
        return f"{word(handoff.agent.id)} worked there. {_NOT_HERE} {_ADVICE}"
    has_commit = _is_here(folder, state.head)
    if has_commit and not state.dirty:
        return f"{_stopped_at(handoff.agent.id, state)}, which is here, and left nothing uncommitted."
    commit = "which is here" if has_commit else "which this folder lacks"
    files = f" It had changed {clip(listed(state.changed_files), width, '…')}." if state.changed_files else ""
    return f"{_stopped_at(handoff.agent.id, state)}, {commit}.{files} {_NOT_HERE} {_ADVICE}"


def _stopped_at(agent: str, state: GitState) -> str:
    branch = f" on the branch {word(state.branch)}" if state.branch else ""
    return f"{word(agent)} stopped there{branch} at {word((state.head or '')[:10])}"


def _is_here(folder: str, commit: str) -> bool:
    with suppress(git.GitError):
        return commit.isalnum() and git.has_commit(folder, commit) and git.is_ancestor(folder, commit, "HEAD")
    return False
