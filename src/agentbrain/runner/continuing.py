"""Starting an agent in the background on a task that nobody is working on."""

from agentbrain.base.errors import BrainError
from agentbrain.runner.choosing import Chooser
from agentbrain.runner.delegation import Delegation
from agentbrain.runner.launch import RunOptions
from agentbrain.runner.runs import Runs
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import BLOCKED, FAILED, HANDED_OFF, IDLE, Task
from agentbrain.tasks.task_sessions import EDITOR, Session


class Continuing:
    def __init__(self, parts: TaskParts, chooser: Chooser, delegation: Delegation, runs: Runs) -> None:
        self._parts = parts
        self._chooser = chooser
        self._delegation = delegation
        self._runs = runs

    def latest(self) -> Task:
        """The last to be stopped, or else the last that was never begun."""
        for statuses in ([HANDED_OFF, BLOCKED, FAILED], [IDLE]):
            for task in self._parts.reader.with_status(statuses, 1):
                return task
        raise BrainError("No task is handed off, blocked, failed or waiting.")

    def can_start(self, agent: str) -> bool:
        return agent in self._modes()

    def start(self, task: Task, agent: str = "") -> Session:
        """With no agent, the first in the task's routing that needs no terminal."""
        if agent:
            pick = self._delegation.preview(f"@{agent}").pick
            agent, mode = pick.agent, pick.mode
        else:
            modes = self._modes()
            agent = next((each.agent for each in self._chooser.route(task.id) if each.agent in modes), "")
            mode = modes.get(agent)
        if not mode:
            raise BrainError(
                f"{agent or 'No agent'} can{'not' * bool(agent)} be started from here. "
                f"Open an agent on this repository, and tell it to continue {task.id}."
            )
        return self._runs.start(agent, task.id, options=RunOptions(mode=mode, here=mode == EDITOR))

    def _modes(self) -> dict[str, str]:
        preview = self._delegation.preview()
        return {each.agent: each.mode for each in (preview.pick, *preview.others) if each.mode}
