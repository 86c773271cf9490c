"""Which events count when their source is not trusted. They can inform and warn, but never overrule or erase."""

from agentbrain.base.actor import UNVERIFIED
from agentbrain.store.events import Event

OPENINGS = frozenset(
    (
        *("decision.logged", "lesson.learned", "fact.stored", "note.written", "error.captured", "session.snapshot"),
        *("task.unit", "task.checkpoint", "task.handoff"),
    )
)
_IN_ANY_STREAM = frozenset(("decision.feedback", "task.updated", "task.claimed", "task.released"))
_IN_ITS_OWN = OPENINGS | {"decision.outcome", "memory.tested", "task.verdict", "task.merged"}


def heeded(events: list[Event]) -> list[Event]:
    """A stream as its folds see it. Whatever origin an untrusted event claims, it has none that counts."""
    if all(event.is_trusted for event in events):
        return events
    is_ours = any(event.is_trusted and event.type in OPENINGS for event in events)
    return [
        event if event.is_trusted else event._replace(actor=event.actor._replace(origin=UNVERIFIED))
        for event in events
        if event.is_trusted or _counts(event, is_ours)
    ]


def _counts(event: Event, is_ours: bool) -> bool:
    is_warning = event.type == "decision.outcome" and event.body["outcome"] in ("rejected", "failed")
    return is_warning or event.type in _IN_ANY_STREAM or (event.type in _IN_ITS_OWN and not is_ours)
