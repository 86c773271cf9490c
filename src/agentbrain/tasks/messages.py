"""Messages between agents."""

from agentbrain.tasks.parts import TaskParts


class Messages:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
