"""What the user does about a task that is under way: write to its agent, stop it, or have one go on with it."""

from agentbrain.base.errors import BrainError
from agentbrain.context.board import Board, Card
from agentbrain.runner.delegation import Delegation, Worker
from agentbrain.runner.launch import RunOptions
from agentbrain.runner.runs import Runs
from agentbrain.runner.usage_limits import usage_limits
from agentbrain.tasks.messages import Message
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import ANYONE, DEVELOPER, DONE, REVIEW
from agentbrain.tasks.task_sessions import EDITOR, Session


class Steering:
    def __init__(self, parts: TaskParts, delegation: Delegation, runs: Runs) -> None:
        self._parts = parts
        self._delegation = delegation
        self._runs = runs

    def ready(self) -> list[str]:
        """The agents that can be started in the background and are not at a usage limit, the best placed first."""
        limited, preview = usage_limits(self._parts.workspace.database), self._delegation.preview()
        return [each.agent for each in (preview.pick, *preview.others) if each.mode and each.agent not in limited]

    def resume(self, task: str, agent: str, note: str = "") -> Session:
        """Start an agent on it in the background. A note is sent first, so that the agent begins with it."""
        worker = self._startable(agent)
        found = self._runs._free_task(task)
        if note.strip():
            self._parts.messages.send(worker.agent, note, found.id)
        options = RunOptions(mode=worker.mode or "", here=worker.mode == EDITOR)
        return self._runs.start(worker.agent, found.id, options=options)

    def resume_worker(self, task: str) -> Session:
        """After a send-back. A worker that is still running has been told, and needs no second session."""
        card = self._card(task)
        if self._parts.sessions.select("task = :task AND ended = 0 AND is_held AND NOT is_reviewer", task=card.task.id):
            raise BrainError(f"{card.agent} is still running, so it was told and not started again.")
        return self.resume(task, card.agent)

    def tell(self, task: str, text: str) -> Message:
        """Its live session, or else the agent that had it or is waited for."""
        card = self._card(task)
        if not card.session and card.agent in ("", ANYONE, DEVELOPER):
            raise BrainError("No agent has this task yet, so there is nobody to write to. Start one on it.")
        return self._parts.messages.send(card.session.session_id if card.session else card.agent, text, card.task.id)

    def hand_in(self, task: str) -> None:
        """Put work that nobody is doing in review, as it is."""
        card = self._card(task)
        if card.session or (card.task.status == DONE and not card.task.worktree):
            raise BrainError(
                f"{card.task.id} is {'being worked on' if card.session else 'done'}, so it stays as it is."
            )
        self._parts.tasks.update(card.task.id, status=REVIEW)

    def _card(self, task: str) -> Card:
        return Board(self._parts).card(task)

    def _startable(self, agent: str) -> Worker:
        worker = self._delegation.preview(worker=agent).pick
        if not worker.mode:
            raise BrainError(f"{worker.agent} cannot be started from here. Open it on this repository.")
        return worker
