"""Open Brains, lent to one request at a time. Whatever is done through them is the user's act."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agentbrain.base.actor import Actor
from agentbrain.brain import Brain


class Brains:
    def __init__(self, folder: str, db: str | None) -> None:
        self.folder = folder
        self.db = db
        self._idle: list[Brain] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[Brain]:
        """The one used last, whose caches are warm."""
        with self._lock:
            brain = self._idle.pop() if self._idle else None
        brain = brain or Brain(self.folder, actor=Actor("user"), db=self.db)
        try:
            brain._workspace.reload()
            brain._parts.settle()
            yield brain
        finally:
            self._idle.append(brain)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
