"""One decision on one line, as every reply and hook shows it."""

from agentbrain.base.clock import day
from agentbrain.base.wording import quote, word
from agentbrain.memory.records import PENDING, Decision


def full_line(decision: Decision) -> str:
    verb = "plans" if decision.outcome == PENDING else "tried"
    when = day(decision.outcome_timestamp or decision.timestamp)
    opening = f"- {decision.id} [{when}, {word(decision.area)}] {word(decision.agent)} {verb} {quote(decision.action)}."
    if decision.outcome == PENDING:
        return f"{opening} PENDING (origin: {decision.origin})"
    verdict = f"{decision.outcome.upper()} by {word(decision.outcome_by or '')}"
    reason = f": {quote(decision.outcome_reason, 500)}" if decision.outcome_reason else ""
    return f"{opening} {verdict}{reason} (origin: {decision.outcome_origin}{', muted' if decision.muted else ''})"


def short_line(decision: Decision) -> str:
    reason = f": {quote(decision.outcome_reason, 70)}" if decision.outcome_reason else ""
    return f"- {decision.id} {quote(decision.action, 70)} {decision.outcome}{reason}"
