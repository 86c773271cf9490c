"""What a memory is once its events are folded."""

from dataclasses import dataclass, field
from typing import Any

from agentbrain.code.anchoring import Anchor, Drift

FAILURES = ("rejected", "failed")
OUTCOMES = ("accepted", *FAILURES, "revised")
PENDING = "pending"
SEVERITIES = ("info", "warning", "blocker")


@dataclass(frozen=True)
class Outcome:
    outcome: str
    outcome_by: str
    reason: str
    applies_when: list[str]
    timestamp: str
    origin: str
    counted: bool
    """False if it tried to lift a rejection and had no right to."""


@dataclass(frozen=True)
class Feedback:
    agent: str
    feedback: str
    severity: str
    timestamp: str
    origin: str


@dataclass(frozen=True)
class Decision:
    id: str
    project: str
    """The project's id, or nothing if the decision is global."""
    agent: str
    origin: str
    timestamp: str
    area: str
    action: str
    reasoning: str
    files: list[str]
    code_symbols: list[str]
    plan_file: str | None
    details: dict[str, Any]
    """What an imported record or a reverted commit carried besides."""
    repo: str = ""
    outcome: str = PENDING
    outcome_by: str | None = None
    outcome_reason: str | None = None
    outcome_timestamp: str | None = None
    outcome_origin: str | None = None
    applies_when: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    feedback: list[Feedback] = field(default_factory=list)
    muted: bool = False
    anchors: list[Anchor] = field(default_factory=list)
    """Its code as it was when it was logged, or when it was given its present outcome."""
    drift: list[Drift] = field(default_factory=list)
    """What has become of that code since."""

    @property
    def warns(self) -> bool:
        return self.outcome in FAILURES and not self.muted


@dataclass(frozen=True)
class Note:
    """Text worth finding again that belongs to no decision."""

    id: str
    project: str
    agent: str
    origin: str
    timestamp: str
    text: str
