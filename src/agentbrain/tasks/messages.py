"""Messages between agents, and between them and the developer."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agentbrain.base import clock
from agentbrain.base.errors import BrainError, NotFoundError, StoreError, UsageError
from agentbrain.base.ids import new_id
from agentbrain.base.intake import CAPS, at_least_one, required
from agentbrain.base.wording import listed, word
from agentbrain.clients import agent_id
from agentbrain.guard.inbox import COLUMNS, EVERYONE, Inbox, Letter, address_of
from agentbrain.store.directory import IN_SCOPE
from agentbrain.tasks.caller import Caller
from agentbrain.tasks.editor_chat import COPILOT, pass_to_idle_copilot
from agentbrain.tasks.message_view import SENT, MessageView
from agentbrain.tasks.records import DEVELOPER

if TYPE_CHECKING:
    from agentbrain.tasks.parts import TaskParts

_USERS_NAMES = ("user", "human")


@dataclass(frozen=True)
class Message:
    id: str
    at: str
    sender: str
    to: str
    task: str | None
    text: str
    origin: str
    is_delivered: bool
    """For one to all, whether anyone has had it."""


class Messages:
    def __init__(self, parts: "TaskParts") -> None:
        self._parts = parts
        self._workspace = parts.workspace
        self._database = parts.workspace.database
        parts.workspace.log.views.append(MessageView(self._database))

    def send(self, to: str, text: str, task: str = "", *, agent: str = "") -> Message:
        """`to` is an agent's id, a session's id, `developer` or `all`. `agent` is the sender, if not the caller."""
        reader = self._parts.reader
        checkout, caller = reader.checkout(), reader.caller(agent)
        if (length := len(required(text, "text").strip())) > CAPS["message"]:
            raise UsageError(f"The text has {length:,} characters. Shorten it to {CAPS['message']:,}.")
        if caller.agent == EVERYONE or (caller.agent == DEVELOPER and not caller.is_user):
            raise UsageError(f"An agent cannot write as {caller.agent}. Give its own id.")
        about = reader.get(task).id if task.strip() else ""
        id, recipient = new_id("msg"), self._recipient(to, caller)
        session = caller.session.session_id if caller.session else ""
        body = {"from": caller.agent, "to": recipient, "message": text, "task": about, "session": session}
        self._workspace.log.append(id, SENT, self._workspace.projects.for_writing(), caller.actor, body)
        if recipient in (COPILOT, EVERYONE) and caller.agent != COPILOT:
            pass_to_idle_copilot(self._workspace, reader.family(), checkout, id)
        return self._select("id = :id", 1, id=id)[0]

    def receive(self, *, agent: str = "", limit: int = 50) -> list[Message]:
        """The messages that wait for the caller, or for an agent, the oldest first. They now count as delivered."""
        self._parts.reader.checkout()
        inbox = self._inbox_of(self._parts.reader.caller(agent))
        with self._database.transaction():
            letters = inbox.waiting()
            for letter in letters[: at_least_one(limit, "limit")]:
                inbox.mark(letter)
        if letters[limit:]:
            self._workspace.notify(f"{len(letters) - limit:,} more wait. Ask again for them.")
        return [_message(letter, is_delivered=True) for letter in letters[:limit]]

    def history(self, *, agent: str = "", limit: int = 50) -> list[Message]:
        """The project's latest messages, or those to and from one agent, the oldest first. It delivers nothing."""
        self._parts.reader.checkout()
        where = f"(:agent IN ('', sender, recipient) OR recipient = '{EVERYONE}')"
        found = self._select(where, at_least_one(limit, "limit") + 1, agent=agent_id(agent))
        if found[limit:]:
            self._workspace.notify("Older messages are left out. Raise the limit to see them.")
        return found[:limit][::-1]

    def _unread(self) -> list[Message]:
        """The developer's, the oldest first. It delivers nothing."""
        return [_message(letter, is_delivered=False) for letter in self._developers_inbox().waiting()]

    def _mark_read(self, id: str, reply: str = "") -> None:
        """A reply goes to the session that wrote, if its agent has several."""
        inbox, family = self._developers_inbox(), self._parts.reader.family()
        if not (letter := next((letter for letter in inbox.waiting() if letter.id == id), None)):
            raise NotFoundError("That message has been read already. `agentbrain inbox --all` lists it.")
        if reply.strip():
            sql = "SELECT 1 FROM presence WHERE session = ? AND status != 'offline'"
            session = letter.session if self._database.value(sql, (letter.session,)) else ""
            self.send(address_of(self._database, family, letter.sender, session), reply)
        with self._database.transaction():
            inbox.mark(letter)

    def _developers_inbox(self) -> Inbox:
        return Inbox(self._database, self._parts.reader.family(), DEVELOPER)

    def _take_own(self, name: str = "") -> str:
        """What waits for the caller. `name` is what it calls itself, which is all that a subagent answers to."""
        caller, name = self._parts.reader.caller(), agent_id(name)
        with suppress(StoreError):
            if not caller.actor.subagent and (text := self._inbox_of(caller).take()):
                return text
            if name not in ("", caller.agent, DEVELOPER, EVERYONE):
                return Inbox(self._database, self._parts.reader.family(), name).take(by_name_only=True)
        return ""

    def _inbox_of(self, caller: Caller) -> Inbox:
        # A caller that gives no session is matched to one by its agent's id alone, which proves nothing.
        sessions = [caller.client_session, caller.session.session_id if caller.session else ""]
        return Inbox(self._database, self._parts.reader.family(), caller.agent, sessions if sessions[0] else ())

    def _recipient(self, to: str, caller: Caller) -> str:
        given = self._workspace.projects._redacted(required(to, "to"))
        name = agent_id(given)
        if name in (DEVELOPER, EVERYONE, *_USERS_NAMES):
            return EVERYONE if name == EVERYONE else DEVELOPER
        if not name:
            raise UsageError("to names nobody. Give an agent's id, developer or all.")
        scope = {"scope": json.dumps(self._parts.reader.family()), "id": given}
        sql = f"""SELECT id, agent, ended FROM task_sessions WHERE id = :id AND {IN_SCOPE} UNION ALL
                  SELECT session, name, status = 'offline' FROM presence WHERE session = :id AND {IN_SCOPE}"""
        for id, agent, has_ended in self._database.rows(sql, scope):
            if has_ended:
                raise BrainError(f"The session {word(id)} has ended. Write to {word(agent)} instead.")
            if id in (caller.client_session, caller.session and caller.session.session_id):
                raise UsageError(f"{word(id)} is your own session. Name another, or an agent.")
            return str(id)
        sql = f"""SELECT name FROM presence WHERE {IN_SCOPE} UNION SELECT agent FROM task_sessions WHERE {IN_SCOPE}
                  UNION SELECT sender FROM messages WHERE sender != '{DEVELOPER}' AND {IN_SCOPE}"""
        if name not in (known := self._database.column(sql, scope)):
            others = listed([DEVELOPER, EVERYONE, *known], 20)
            self._workspace.notify(f"{word(name)} has not been seen here, so the message waits. Known: {others}.")
        return name

    def _select(self, where: str, limit: int, **values: str) -> list[Message]:
        sql = f"""SELECT {COLUMNS}, NOT waits_until OR id IN (SELECT message FROM deliveries) FROM messages
                  WHERE {where} AND {IN_SCOPE} ORDER BY time DESC, rowid DESC LIMIT {min(limit, 1 << 32):d}"""
        rows = self._database.rows(sql, {**values, "scope": json.dumps(self._parts.reader.family())})
        return [_message(Letter(*row), is_delivered=bool(is_delivered)) for *row, is_delivered in rows]


def _message(letter: Letter, *, is_delivered: bool) -> Message:
    id, time, origin, sender, _, to, task, text = letter
    return Message(id, clock.iso(time), sender, to, task or None, text, origin, is_delivered)
