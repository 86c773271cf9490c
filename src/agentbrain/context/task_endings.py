"""Handing off for a chat that has gone, or has hit its usage limit. Only its transcript shows which."""

from agentbrain.base import clock
from agentbrain.memory.records import Digest
from agentbrain.sessions.latest import latest_digest
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.task_sessions import DISCONNECTED, HEADLESS, PRINT, USAGE_LIMIT, Session


def end_chat(parts: TaskParts, session: Session, reason: str) -> None:
    """`reason` stands unless the transcript ends in a usage limit."""
    digest = digest_of(parts, session)
    if digest and _ran_out(parts, session, digest):
        _end_at_limit(parts, session, digest)
    else:
        parts.claims._end(session, DISCONNECTED, reason, last_words=digest.last_reply if digest else "")


def free_limited(parts: TaskParts) -> None:
    """A chat at its usage limit stays open, and must not keep its task from the next agent."""
    for session in parts.sessions.live() if parts.workspace.checkout else ():
        # A run whose output is read is ended by its reader, and the caller is plainly not at its limit.
        is_watched = session.mode in (PRINT, HEADLESS) or session.client_session == parts.workspace.actor.session
        if not is_watched and (digest := digest_of(parts, session)) and _ran_out(parts, session, digest):
            _end_at_limit(parts, session, digest)


def digest_of(parts: TaskParts, session: Session) -> Digest | None:
    since = clock.from_iso(session.started_at) - clock.MINUTE
    return latest_digest(parts.workspace, parts.memories, session.agent_id, session.client_session, since)


def _ran_out(parts: TaskParts, session: Session, digest: Digest) -> bool:
    """Progress recorded after the limit shows that the chat has gone on."""
    if digest.ending != USAGE_LIMIT:
        return False
    owned = parts.reader.select("owner = :id AND owner != ''", id=session.session_id)
    return digest.ended >= max([session.started_at, *(task.progress_at for task in owned)])


def _end_at_limit(parts: TaskParts, session: Session, digest: Digest) -> None:
    reason = f"{session.agent_id} hit its usage limit" + (f": {digest.error}" if digest.error else ".")
    parts.claims._end(session, USAGE_LIMIT, reason, last_words=digest.last_reply)
