"""Giving work to other agents."""

from agentbrain.runner.choosing import Chooser
from agentbrain.runner.runs import Runs
from agentbrain.tasks.parts import TaskParts


class Delegation:
    def __init__(self, parts: TaskParts, chooser: Chooser, runs: Runs) -> None:
        self._parts = parts
