"""Which events a channel carries. The same rules hold in both directions."""

import json
from typing import Any

from agentbrain.exchange.sync.channels import Channel
from agentbrain.store.directory import GLOBAL, IN_SCOPE, Directory
from agentbrain.store.events import Event

LOCAL_TYPES = (
    # These are about folders and processes on one machine.
    *("task.worktree", "message.sent", "review.opened", "review.checked", "review.held", "review.landing"),
    # A vote is sealed until its review closes, and then `review.closed` has it.
    "review.voted",
)
_DIGESTS = "dig_"
# Every clone learns from the history for itself.
_LOCAL_ORIGIN = "git"

WAITING = f"""seq > :sent AND +{IN_SCOPE} AND +type NOT IN {LOCAL_TYPES} AND origin != '{_LOCAL_ORIGIN}'
              AND (:has_digests OR stream NOT GLOB '{_DIGESTS}*')
              AND NOT EXISTS (SELECT 1 FROM sync_carried WHERE channel = :channel AND sync_carried.seq = events.seq)"""
"""An SQL condition for the events that a channel is yet to be sent. Bind `waiting_values`."""


def waiting_values(channel: Channel, directory: Directory) -> dict[str, Any]:
    scope = json.dumps([*directory.family(channel.project), *([GLOBAL] if channel.has_global else [])])
    return {"sent": channel.sent, "scope": scope, "has_digests": channel.has_digests, "channel": channel.id}


def carries(channel: Channel, event: Event) -> bool:
    return (
        event.type not in LOCAL_TYPES
        and event.actor.origin != _LOCAL_ORIGIN
        and (channel.has_global or event.project != GLOBAL)
        and (channel.has_digests or not event.stream.startswith(_DIGESTS))
    )
