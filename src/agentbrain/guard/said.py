"""What each agent has been told, so that nothing is said to it twice."""

from collections.abc import Iterable

from agentbrain.base.actor import Actor
from agentbrain.store.activity import Activity

SAID = "said"


def first_time(activity: Activity, actor: Actor, key: str) -> bool:
    """Claim the right to say something. Of two hooks that race, one gets it."""
    return activity.record(actor, SAID, key)


def already_said(activity: Activity, actor: Actor) -> list[str]:
    return activity.keys(actor, SAID)


def mark_said(activity: Activity, actor: Actor, keys: Iterable[str]) -> None:
    for key in keys if actor.session else ():
        first_time(activity, actor, key)


def start_over(activity: Activity, actor: Actor) -> None:
    """After a compaction the agent no longer has what it was told."""
    activity.clear(actor, SAID)
