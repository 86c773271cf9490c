"""How a channel is doing."""

from dataclasses import dataclass

from agentbrain.base import clock, git
from agentbrain.exchange.sync.channels import GIT, Channel
from agentbrain.exchange.sync.scope import WAITING, waiting_values
from agentbrain.store.events import EVENT_VERSION, TOMBSTONE
from agentbrain.store.workspace import Workspace

_FAILING_FOR = 10 * clock.MINUTE
_WAITING_FOR = clock.DAY


@dataclass(frozen=True)
class SyncStatus:
    source: str
    """git or nats."""
    project: str
    place: str
    trusted: bool
    shares_global: bool
    shares_digests: bool
    waiting: int
    """Events that are yet to be sent."""
    behind: int
    """What was left to read at the last contact: messages, or files."""
    uncommitted: int
    lag_seconds: int
    """How long the oldest of those has waited, or the channel has been out of reach."""
    last_sync: str | None
    last_error: str | None
    stalled: bool
    held_deletions: int
    """Those that wait for the source to be trusted."""
    newer_events: int
    refused: int
    last_refusal: str | None


def status_of(workspace: Workspace, channel: Channel) -> SyncStatus:
    database, now = workspace.database, clock.now()
    sql = f"SELECT count(*), min(time) FROM events WHERE {WAITING}"
    waiting, oldest = database.rows(sql, waiting_values(channel, workspace.directory))[0]
    sql = """SELECT count(*) FILTER (WHERE type = ? AND NOT is_trusted), count(*) FILTER (WHERE version > ?)
             FROM events WHERE channel = ?"""
    held, newer = database.rows(sql, (TOMBSTONE, EVENT_VERSION, channel.id))[0]
    # An imported event's time may be years ago, but it has not waited since before the last round.
    starts = [waiting and max(oldest, channel.synced), channel.behind and channel.synced, channel.failing_since]
    lag = max(0, now - min(filter(None, starts), default=now))
    return SyncStatus(
        source=channel.kind,
        project=workspace.directory.name(channel.project),
        place=channel.place,
        trusted=bool(channel.is_trusted),
        shares_global=bool(channel.has_global),
        shares_digests=bool(channel.has_digests),
        waiting=waiting,
        behind=channel.behind,
        uncommitted=_uncommitted(channel.place) if channel.kind == GIT else 0,
        lag_seconds=lag // clock.SECOND,
        last_sync=clock.iso(channel.synced) if channel.synced else None,
        last_error=channel.error or None,
        stalled=lag > (_FAILING_FOR if channel.error else _WAITING_FOR),
        held_deletions=held,
        newer_events=newer,
        refused=channel.refused,
        last_refusal=channel.refusal or None,
    )


def _uncommitted(main: str) -> int:
    try:
        return git.uncommitted_events(main)
    except git.GitError:
        return 0
