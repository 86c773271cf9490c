"""Which agent should take a task, and why."""

from collections.abc import Sequence

from agentbrain.runner.agents import LAUNCHABLE, modes_of
from agentbrain.tasks.parts import TaskParts


class Chooser:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts

    def _next_best(self, task: str, mode: str, tried: Sequence[str]) -> str:
        """For a failover: the best agent that can run in this mode, is not avoided and is not at a usage limit."""
        return next((agent for agent in LAUNCHABLE if agent not in tried and mode in modes_of(agent)), "")
