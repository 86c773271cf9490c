"""Erasing the copies that a forgotten memory or task has left outside its own stream."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agentbrain.guard.arrears import WAITING
from agentbrain.store.log import TOMBSTONE, Event
from agentbrain.store.workspace import Workspace

_TELLING_CHARS = 12
_SAMPLE_CHARS = 60


def erase_traces(workspace: Workspace, events: Sequence[Event]) -> None:
    database, stream = workspace.database, events[0].stream
    with workspace.log.batch():
        # Notes that wait for a client's next event may quote it.
        database.run("DELETE FROM activity WHERE kind = ?", (WAITING,))
        signs = {stream, *(text for event in events for text in samples(event.body))}
        workspace.feed.scrub(signs)
        for checkpoint in database.column("SELECT id FROM checkpoints WHERE task = ?", (stream,)):
            workspace.log.append(checkpoint, TOMBSTONE, events[0].project, workspace.actor, {})
        database.run("DELETE FROM feed WHERE session IN (SELECT id FROM task_sessions WHERE task = ?)", (stream,))
        database.run("UPDATE task_sessions SET prompt = '', reason = '' WHERE task = ?", (stream,))
        # A brief gives each memory a line of its own. An imported one has its words there, and not its id.
        for sign in signs if events[0].actor.origin == "import" else [stream]:
            for id, prompt in database.rows("SELECT id, prompt FROM task_sessions WHERE instr(prompt, ?)", (sign,)):
                without = re.sub(rf"(?m)^.*{re.escape(sign)}.*$", "(forgotten)", prompt)
                database.run("UPDATE task_sessions SET prompt = ? WHERE id = ?", (without, id))


def samples(value: Any) -> Iterator[str]:
    """The openings of the sentences in a body. A path or a single word would match what merely shares it."""
    if isinstance(value, str) and len(value) >= _TELLING_CHARS and " " in value:
        yield value[:_SAMPLE_CHARS]
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from samples(part)
