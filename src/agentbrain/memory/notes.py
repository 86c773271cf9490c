"""Notes worth finding again."""

from agentbrain.memory.reader import Reader
from agentbrain.store.workspace import Workspace


class Notes:
    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._workspace = workspace
