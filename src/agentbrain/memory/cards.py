"""A memory of any kind as a person sees it in a list."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentbrain.memory.amending import correctable, is_past
from agentbrain.memory.amendments import amendments
from agentbrain.memory.reader import Reader
from agentbrain.memory.recalled import recalled
from agentbrain.memory.records import ACTIVE, Decision, Digest, Fact, Failure, Lesson, Memory, Note
from agentbrain.memory.streams import stream_of
from agentbrain.memory.trust import CONFIRMED
from agentbrain.store.workspace import Workspace

KINDS = ("decision", "lesson", "fact", "note", "digest", "error")
RECORDED = "recorded"
UNCHANGED = "unchanged"
UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Card:
    id: str
    kind: str
    type: str
    """A lesson's type or a fact's polarity."""
    text: str
    detail: str
    subject: str
    """Its area, domain, topic or tags."""
    standing: str
    """A decision's outcome, a lesson's or a fact's standing, why a fact is not in force, confirmed, or recorded."""
    agent: str
    origin: str
    """As agents are told it. For a decision with an outcome, it is the outcome's."""
    source: str | None
    timestamp: str
    code: str
    """unchanged, changed, moved, missing or unknown, or nothing if it watches no code."""
    warns: bool
    muted: bool
    can_mute: bool
    can_amend: bool
    is_global: bool


def cards(workspace: Workspace, reader: Reader, memories: Sequence[Memory]) -> list[Card]:
    return [card(workspace, memory) for memory in reader.shown(memories)]


def card(workspace: Workspace, memory: Memory) -> Card:
    """Of a memory whose code has been checked."""
    common = recalled(memory, 0)
    text, detail, *_ = *correctable(memory).values(), ""
    return Card(
        id=common.id,
        kind=common.kind,
        type=memory.type if isinstance(memory, Lesson) else memory.polarity if isinstance(memory, Fact) else "",
        text=text,
        detail=detail,
        subject=common.domain or "",
        standing=_standing(workspace, memory, common.id),
        agent=common.agent,
        origin=(memory.outcome_origin if isinstance(memory, Decision) else "") or memory.origin,
        source=memory.last_source if isinstance(memory, Decision) else memory.source,
        timestamp=common.ts,
        code=_code(workspace, memory) if isinstance(memory, Decision) and memory.anchors else "",
        warns=isinstance(memory, Failure) and memory.warns,
        muted=isinstance(memory, Failure | Digest) and memory.muted,
        can_mute=isinstance(memory, Failure | Digest),
        can_amend=not is_past(memory),
        is_global=isinstance(memory, Failure | Note) and not memory.project,
    )


def _standing(workspace: Workspace, memory: Memory, id: str) -> str:
    if isinstance(memory, Decision):
        return memory.outcome
    if isinstance(memory, Fact) and memory.status != ACTIVE:
        return memory.status
    if isinstance(memory, Lesson | Fact):
        return memory.standing
    return CONFIRMED if amendments(workspace.log.read(stream_of(id))) else RECORDED


def _code(workspace: Workspace, decision: Decision) -> str:
    if workspace.projects.checkout_of(decision.project) is None:
        return UNKNOWN
    states = {drift.state for drift in decision.drift}
    return next((state for state in ("missing", "changed", "moved") if state in states), UNCHANGED)
