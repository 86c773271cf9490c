"""Where the project's tasks stand."""

from agentbrain.tasks.parts import TaskParts


class TaskStatus:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
