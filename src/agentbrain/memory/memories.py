"""What applies to a memory of any kind: recall, mute, forget and counts."""

import json
from dataclasses import dataclass, field

from agentbrain.base.errors import BrainError
from agentbrain.base.intake import at_least_one, clean, required
from agentbrain.code.anchoring import Drift
from agentbrain.guard.gate import SKIPPED
from agentbrain.memory.folding import MUTED
from agentbrain.memory.reader import Reader
from agentbrain.memory.records import FAILURES, Decision, Note
from agentbrain.search.index import SearchIndex
from agentbrain.store.directory import IN_SCOPE
from agentbrain.store.log import TOMBSTONE
from agentbrain.store.workspace import Workspace


@dataclass(frozen=True)
class Recalled:
    id: str
    kind: str
    type: str
    """`failure` for a rejected or failed decision, otherwise the kind."""
    ts: str
    insight: str
    evidence: str | None
    domain: str | None
    outcome: str | None
    agent: str
    origin: str
    score: float
    drift: list[Drift] = field(default_factory=list)
    hit_count: int = 1
    last_hit: str | None = None
    hypothesis_id: str | None = None
    session_id: str | None = None
    visibility: str = "agent"
    sensitivity: str = "low"


@dataclass(frozen=True)
class Stats:
    project: str | None
    """The name of the project counted, or None if all were."""
    decisions: int
    outcomes: dict[str, int]
    muted: int
    feedback: int
    notes: int
    code_refs: int
    areas: list[str]
    repos: list[str]
    agents: list[str]
    gate_skips: int
    awaiting_vectors: int


class Memories:
    def __init__(self, workspace: Workspace, reader: Reader, index: SearchIndex) -> None:
        self._workspace = workspace
        self._reader = reader
        self._index = index

    def recall(self, query: str, *, limit: int = 20, repo: str = "") -> list[Recalled]:
        """The memories closest to a query, by meaning and by keyword. Reading changes nothing."""
        at_least_one(limit, "limit")
        hits = self._index.search(required(query, "query"), self._workspace.projects.scope(repo))[:limit]
        found = [(memory, hit.score) for hit in hits for memory in self._reader.by_keys([hit.key])]
        shown = {d.id: d for d in self._reader.shown([memory for memory, _ in found if isinstance(memory, Decision)])}
        return [_recalled(shown.get(memory.id, memory), score) for memory, score in found]

    def mute(self, id: str, *, muted: bool = True) -> Decision:
        """Stop a decision from raising warnings, or let it again. It can still be looked up."""
        with self._workspace.database.transaction():
            decision = self._reader.decision(id)
            self._check_right_to_silence(decision)
            self._workspace.log.append(decision.id, MUTED, decision.project, self._workspace.actor, {"muted": muted})
            return self._reader.decision(id)

    def forget(self, id: str) -> None:
        """Erase a memory's text for good. Importing it again will not bring it back."""
        log, id = self._workspace.log, clean(id)
        memory = None if log.has(id, TOMBSTONE) else self._reader.memory(id)
        if isinstance(memory, Decision):
            self._check_right_to_silence(memory)
        log.erase(id, memory.project if memory else "", self._workspace.actor)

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
        feedback = f"SELECT count(*) FROM events WHERE type = 'decision.feedback' AND {IN_SCOPE}"
        projects = database.column(f"SELECT DISTINCT project {decisions} AND project != ''", values)
        return Stats(
            project=directory.name(project) or None,
            decisions=sum(outcomes.values()),
            outcomes=outcomes,
            muted=self._reader.count("status IN ('rejected', 'failed') AND NOT warns", scope),
            feedback=database.value(feedback, values),
            notes=database.value(f"SELECT count(*) FROM memories WHERE kind = 'note' AND {IN_SCOPE}", values),
            code_refs=database.value(symbols, values),
            areas=database.column(f"SELECT area {decisions} GROUP BY 1 ORDER BY count(*) DESC, 1", values),
            repos=sorted(set(map(directory.name, projects))),
            agents=database.column(f"SELECT agent {decisions} GROUP BY 1 ORDER BY count(*) DESC, 1", values),
            gate_skips=self._workspace.activity.count(SKIPPED, scope),
            awaiting_vectors=self._workspace.jobs.remaining(),
        )

    def _check_right_to_silence(self, decision: Decision) -> None:
        if decision.warns and decision.outcome_origin == "user" and self._workspace.actor.origin != "user":
            raise BrainError(f"{decision.id} is the user's own verdict. They can run this in their own terminal.")


def _recalled(memory: Decision | Note, score: float) -> Recalled:
    score = round(score, 3)
    if isinstance(memory, Note):
        text = (memory.text, None, None, None)
        return Recalled(memory.id, "note", "note", memory.timestamp, *text, memory.agent, memory.origin, score)
    return Recalled(
        id=memory.id,
        kind="decision",
        type="failure" if memory.outcome in FAILURES else "decision",
        ts=memory.timestamp,
        insight=memory.action,
        evidence=memory.outcome_reason or memory.reasoning or None,
        domain=memory.area,
        outcome=memory.outcome,
        agent=memory.agent,
        origin=memory.origin,
        score=score,
        drift=memory.drift[:5],
    )
