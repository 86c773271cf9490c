"""What has happened to a task."""

from agentbrain.tasks.parts import TaskParts


class History:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
