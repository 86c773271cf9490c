"""What applies to a memory of any kind: recall, confirm, correct, mute, forget and counts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from agentbrain.base.errors import BrainError
from agentbrain.base.intake import at_least_one, clean, required
from agentbrain.guard.gate import SKIPPED
from agentbrain.memory.amending import Amending
from agentbrain.memory.amendments import amendments
from agentbrain.memory.event_types import MUTED
from agentbrain.memory.folding import first_event
from agentbrain.memory.reader import Reader
from agentbrain.memory.recalled import Recalled, rank, recalled
from agentbrain.memory.records import ACTIVE, Decision, Digest, Fact, Failure, Lesson, Memory
from agentbrain.memory.streams import stream_of
from agentbrain.memory.traces import erase_traces
from agentbrain.search.index import SearchIndex
from agentbrain.store.directory import CURRENT, IN_SCOPE
from agentbrain.store.kinds import READABLE
from agentbrain.store.log import Event
from agentbrain.store.workspace import Workspace

# A few more are read than asked for, as a fact's strength may change the order.
_SPARE = 5


@dataclass(frozen=True)
class Stats:
    project: str | None
    """The name of the project counted, or None if all were."""
    decisions: int
    outcomes: dict[str, int]
    muted: int
    feedback: int
    lessons: int
    facts: int
    notes: int
    code_refs: int
    areas: list[str]
    repos: list[str]
    agents: list[str]
    gate_skips: int
    awaiting_vectors: int


class Copies(Protocol):
    """Files outside the store that show memories, and that people add to."""

    def read_notes(self, projects: Sequence[str]) -> None: ...

    def erase(self, forgotten: Sequence[Event]) -> None: ...


class Memories:
    def __init__(self, workspace: Workspace, reader: Reader, index: SearchIndex, copies: Copies) -> None:
        self._workspace = workspace
        self._reader = reader
        self._index = index
        self._copies = copies
        self._amending = Amending(workspace, reader)

    def recall(self, query: str, *, limit: int = 20, repo: str = "") -> list[Recalled]:
        """The memories closest to a query, by meaning and by keyword. Reading changes nothing."""
        scope = self._workspace.projects.scope(repo)
        self._copies.read_notes(scope)
        closest = self._closest(required(query, "query"), scope, at_least_one(limit, "limit"))
        shown = self._reader.shown([memory for memory, _ in closest])
        return [recalled(memory, score) for memory, (_, score) in zip(shown, closest, strict=True)]

    def confirm(self, id: str) -> Memory:
        """Vouch for a memory as the user. A pending decision is accepted, and any other keeps its outcome."""
        return self._amending.confirm(id)

    def correct(self, id: str, text: str = "", *, detail: str | None = None) -> Memory:
        """Put the user's words in place of a memory's text, its detail or both. It keeps its id.

        The detail is a decision's reason (its reasoning while it is pending), a lesson's context, a note's title,
        a digest's last reply or an error's context.
        """
        return self._amending.correct(id, text, detail)

    def mute(self, id: str, *, muted: bool = True) -> Failure | Digest:
        """Stop a memory from coming up unasked, or let it again. It can still be looked up."""
        with self._workspace.database.transaction():
            memory = self._reader.memory(id)
            if not isinstance(memory, Failure | Digest):
                raise BrainError(f"{clean(id)} never comes up unasked, so there is nothing to mute.")
            self._check_right_to_silence(memory.id, memory)
            body = {"muted": muted}
            self._workspace.log.append(stream_of(memory.id), MUTED, memory.project, self._workspace.actor, body)
            return replace(memory, muted=muted)

    def forget(self, id: str) -> None:
        """Erase a memory's text for good, or a fact's whole topic. Importing it again will not bring it back."""
        log, id = self._workspace.log, clean(id)
        events = log.read(stream_of(id))
        # A unit of work is no memory, and a forgotten one has only its tombstone.
        if first_event(events) or not events:
            memory = self._reader.memory(id)
            if isinstance(memory, Fact) and memory.status != ACTIVE and id == memory.id:
                self._check_nothing_else_goes(memory)
            self._check_right_to_silence(id, memory)
        erase_traces(self._workspace, events)
        log.erase(stream_of(id), events[0].project, self._workspace.actor)
        self._copies.erase(events)

    def stats(self, *, repo: str = "") -> Stats:
        database, directory = self._workspace.database, self._workspace.directory
        project = self._workspace.projects.for_reading(repo)
        scope = directory.visible(project)
        values = {"scope": json.dumps(scope)}
        decisions = f"FROM memories WHERE kind = 'decision' AND {IN_SCOPE}"
        outcomes = dict(database.rows(f"SELECT status, count(*) {decisions} GROUP BY 1", values))
        symbols = (
            f"SELECT count(DISTINCT segments) FROM anchors WHERE kind = 'symbol' AND memory IN (SELECT key {decisions})"
        )
        feedback = f"SELECT count(*) FROM events WHERE type = 'decision.feedback' AND {READABLE} AND {IN_SCOPE}"
        projects = database.column(f"SELECT DISTINCT project {decisions} AND project != ''", values)
        return Stats(
            project=directory.name(project) or None,
            decisions=sum(outcomes.values()),
            outcomes=outcomes,
            muted=self._reader.count("status IN ('rejected', 'failed') AND NOT warns", scope),
            feedback=database.value(feedback, values),
            lessons=self._reader.count("true", scope, kind="lesson"),
            facts=self._reader.count(CURRENT, scope, kind="fact"),
            notes=self._reader.count("true", scope, kind="note"),
            code_refs=database.value(symbols, values),
            areas=database.column(f"SELECT area {decisions} GROUP BY 1 ORDER BY count(*) DESC, 1", values),
            repos=sorted(set(map(directory.name, projects))),
            agents=database.column(f"SELECT agent {decisions} GROUP BY 1 ORDER BY count(*) DESC, 1", values),
            gate_skips=self._workspace.activity.count(SKIPPED, scope),
            awaiting_vectors=self._workspace.jobs.remaining(),
        )

    def _closest(
        self, query: str, scope: Sequence[str], limit: int, among: Sequence[int] | None = None
    ) -> list[tuple[Memory, float]]:
        hits = dict(self._index.search(query, scope, among=among)[: limit + _SPARE])
        scored = [(memory, rank(memory, hits[key])) for key, memory in self._reader.by_keys(list(hits)).items()]
        return sorted(scored, key=lambda each: -each[1])[:limit]

    def _check_right_to_silence(self, id: str, memory: Memory) -> None:
        if isinstance(memory, Decision):
            is_users = memory.warns and memory.outcome_origin == "user"
        elif isinstance(memory, Fact):
            is_users = any(fact.origin == "user" for fact in self._reader.history(id))
        else:
            is_users = isinstance(memory, Lesson) and memory.origin == "user"
        is_users = is_users or bool(amendments(self._workspace.log.read(stream_of(id))))
        if is_users and not self._workspace.is_user:
            raise BrainError(f"{id} is the user's own word. Only they can mute or forget it, in their own terminal.")

    def _check_nothing_else_goes(self, fact: Fact) -> None:
        if any(other.status == ACTIVE for other in self._reader.history(fact.id)):
            raise BrainError(
                f"{fact.id} is {fact.status}, and only a whole topic can be erased, with the fact now in force. "
                f"To do that, give the id {stream_of(fact.id)}."
            )
