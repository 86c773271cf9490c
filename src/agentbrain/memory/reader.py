"""Loading memories. The views say which; the log says what they hold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agentbrain.base.errors import NotFoundError
from agentbrain.base.intake import clean
from agentbrain.base.wording import word
from agentbrain.memory.code_states import CodeStates
from agentbrain.memory.folding import DECIDED, fold
from agentbrain.memory.records import Decision, Note
from agentbrain.store.directory import IN_SCOPE
from agentbrain.store.log import TOMBSTONE
from agentbrain.store.workspace import Workspace


@dataclass(frozen=True)
class Listing:
    decisions: list[Decision]
    total: int
    """How many matched, those beyond the limit included."""


class Reader:
    def __init__(self, workspace: Workspace, code_states: CodeStates) -> None:
        self._workspace = workspace
        self.code_states = code_states

    def shown(self, decisions: Sequence[Decision]) -> list[Decision]:
        """Decisions that someone is about to see, with what has become of their code."""
        return self.code_states.checked(decisions)

    def memory(self, id: str) -> Decision | Note:
        id = clean(id)
        memory = fold(self._workspace.log.read(id))
        if isinstance(memory, Decision):
            return replace(memory, repo=self._workspace.directory.name(memory.project))
        if memory:
            return memory
        if self._workspace.log.has(id, TOMBSTONE):
            raise NotFoundError(f"{word(id)} was forgotten.")
        raise NotFoundError(f"No memory has the id {word(id)}. Find it with query_decisions or recall.")

    def decision(self, id: str) -> Decision:
        memory = self.memory(id)
        if not isinstance(memory, Decision):
            raise NotFoundError(f"{memory.id} is a note, not a decision. Read it with recall.")
        return memory

    def decisions(self, where: str, scope: Sequence[str], order: str, limit: int, **values: Any) -> list[Decision]:
        """`where` and `order` are our own SQL. Callers' text goes in `values`."""
        sql = f"SELECT id FROM memories WHERE {_condition(where)} ORDER BY {order} LIMIT :limit"
        with self._workspace.database.transaction(writing=False):
            ids = self._workspace.database.column(sql, {**values, "scope": json.dumps(scope), "limit": limit})
            return [self.decision(id) for id in ids]

    def count(self, where: str, scope: Sequence[str], **values: Any) -> int:
        sql = f"SELECT count(*) FROM memories WHERE {_condition(where)}"
        return int(self._workspace.database.value(sql, {**values, "scope": json.dumps(scope)}))

    def by_ids(self, ids: Sequence[str]) -> list[Decision]:
        """The decisions among these ids."""
        return [self.decision(id) for id in ids if self._workspace.log.has(id, DECIDED)]

    def by_keys(self, keys: Sequence[int]) -> list[Decision | Note]:
        """In the order given, less any that were forgotten since."""
        sql = "SELECT memories.id FROM json_each(?) AS wanted JOIN memories ON memories.key = value ORDER BY wanted.key"
        with self._workspace.database.transaction(writing=False):
            return [self.memory(id) for id in self._workspace.database.column(sql, (json.dumps(keys),))]


def _condition(where: str) -> str:
    return f"kind = 'decision' AND {IN_SCOPE} AND {where}"
