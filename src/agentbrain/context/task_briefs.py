"""What an agent needs in order to carry a task on."""

from agentbrain.base.budget import fit
from agentbrain.base.wording import STORED_DATA, listed, quote
from agentbrain.context.routing.router import Router
from agentbrain.memory.warnings import Warnings
from agentbrain.sessions.sessions import Sessions
from agentbrain.tasks.changes import git_state
from agentbrain.tasks.parts import TaskParts


class TaskBriefs:
    def __init__(self, parts: TaskParts, warnings: Warnings, router: Router, digests: Sessions) -> None:
        self._parts = parts

    def brief(self, task: str = "") -> str:
        found = self._parts.reader.get(task)
        folder = self._parts.reader.folder_of(found)
        return fit(
            [
                f"Agent Brain: task {found.id} is {found.status} {STORED_DATA}.",
                f"Goal: {quote(found.objective, 4000, keep_spaces=True)}",
                f"Work in {quote(folder, 1000)}.",
                f"Changed files: {listed(git_state(found, folder).changed_files, 30)}",
                *(f"Remaining {number}. {quote(item)}" for number, item in enumerate(found.remaining, 1)),
            ]
        )

    def _for_launch(self, task: str, *, has_tools: bool) -> str:
        """The first message of an agent that has just been made the task's owner."""
        return f"{self.brief(task)}\nCarry this task on, and record your progress as you go."
