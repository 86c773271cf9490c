"""Who is here, and what each is doing."""

from agentbrain.tasks.parts import TaskParts


class Presence:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
