"""Which messages wait for a session, and handing each over once."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from agentbrain.base import clock
from agentbrain.base.budget import REPLY_CHARS, client_length
from agentbrain.base.wording import STORED_DATA, quote, word
from agentbrain.store.activity import in_passing
from agentbrain.store.database import Database
from agentbrain.store.directory import IN_SCOPE

EVERYONE = "all"
COLUMNS = """id, time, origin, sender,
             iif(task_session IN (SELECT session FROM presence), task_session, client_session),
             recipient, task, text"""

# A session that opens this soon after a message to all still gets it.
_LATECOMERS = 60 * clock.MINUTE
_FRAME_CHARS = 250
_LONGEST_QUOTE = 7000

_OWN = "(SELECT value FROM json_each(:own))"
_ADDRESSES = "(SELECT value FROM json_each(:addresses))"
_WAITING = f"""
    SELECT {COLUMNS} FROM messages INDEXED BY messages_waiting
    WHERE waits_until > :now AND {IN_SCOPE} AND client_session NOT IN {_OWN} AND task_session NOT IN {_OWN}
    AND CASE recipient
        WHEN '{EVERYONE}' THEN time >= :since
            AND NOT (sender = :agent AND (:is_whole OR client_session || task_session = ''))
            AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message = messages.id
                            AND (session IN {_OWN} OR agent = :agent AND (:is_whole OR session = '')))
        WHEN :agent THEN :is_whole OR NOT EXISTS (
            SELECT 1 FROM tasks WHERE tasks.id = task AND agent = :agent
            AND owner NOT IN ('', task_session) AND owner NOT IN {_ADDRESSES})
        ELSE recipient IN {_ADDRESSES} END
    ORDER BY time, rowid"""


class Letter(NamedTuple):
    id: str
    time: int
    origin: str
    sender: str
    session: str
    recipient: str
    task: str
    text: str


class Inbox:
    """`sessions` are ids of one session: the client's, a task's or both. With none, it is the agent's as a whole."""

    def __init__(self, database: Database, projects: Sequence[str], agent: str, sessions: Sequence[str] = ()) -> None:
        self._database = database
        self._projects = projects
        self._agent = agent
        self._sessions = list(filter(None, sessions))

    def waiting(self) -> list[Letter]:
        """The oldest first."""
        own, addresses = self._ids()
        sql = f"SELECT min(started) FROM presence WHERE session IN {_OWN}"
        started = self._database.value(sql, {"own": json.dumps(own)}) or clock.now()
        values = {
            "agent": self._agent,
            "own": json.dumps(own),
            "addresses": json.dumps(addresses),
            "is_whole": not own,
            "since": started - _LATECOMERS if own else 0,
            "scope": json.dumps(self._projects),
            "now": clock.now(),
        }
        return list(map(Letter._make, self._database.rows(_WAITING, values)))

    def take(self, room: int = REPLY_CHARS, *, by_name_only: bool = False) -> str:
        """As many as fit, ready to show. Of those who race, one gets each. The rest wait."""
        # Looking first keeps the usual call free of any write.
        if not self.waiting():
            return ""
        with in_passing(self._database):
            letters = [each for each in self.waiting() if each.recipient == self._agent or not by_name_only]
            lines: list[str] = []
            for letter in letters:
                line = self._line(letter)
                if (room := room - client_length(line) - 1) < _FRAME_CHARS:
                    break
                lines.append(line)
                self.mark(letter)
        return _framed(lines, len(letters) - len(lines)) if lines else ""

    def mark(self, letter: Letter) -> None:
        rows = [(letter.id, self._agent, session) for session in self._ids()[0] or [""]]
        self._database.run_many("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?)", rows)
        if letter.recipient != EVERYONE:
            self._database.run("UPDATE messages SET waits_until = 0 WHERE id = ?", (letter.id,))

    def unmark(self, letter: Letter) -> None:
        self._database.run("DELETE FROM deliveries WHERE message = ? AND agent = ?", (letter.id, self._agent))
        sql = "UPDATE messages SET waits_until = ? WHERE id = ? AND waits_until = 0"
        self._database.run(sql, (clock.FOREVER, letter.id))

    def text_of(self, letter: Letter) -> str:
        return _framed([self._line(letter)], 0)

    def _ids(self) -> tuple[list[str], list[str]]:
        """Those that are surely its own; and with them, its agent's task sessions that no client has claimed."""
        sql = """SELECT id, client_session, NOT (ended OR is_held) FROM task_sessions WHERE agent = :agent
                 AND (NOT ended OR id IN (SELECT value FROM json_each(:ids))
                      OR client_session IN (SELECT value FROM json_each(:ids)))"""
        own, possible = set(self._sessions), set()
        for id, client_session, is_loose in self._database.rows(
            sql, {"agent": self._agent, "ids": json.dumps(self._sessions)}
        ):
            if id in self._sessions or client_session in self._sessions:
                own |= {id, client_session} - {""}
            elif not self._sessions or (is_loose and not client_session):
                possible.add(id)
        return sorted(own), sorted(own | possible)

    def _line(self, letter: Letter) -> str:
        limit = len(letter.text)
        while client_length(quoted := quote(letter.text, limit, keep_spaces=True)) > _LONGEST_QUOTE:
            limit = limit * 3 // 4
        address = address_of(self._database, self._projects, letter.sender, letter.session)
        details = [
            f"origin {word(letter.origin)}",
            f"session {word(address)}" if address != letter.sender else "",
            "to all" if letter.recipient == EVERYONE else "",
            f"about {word(letter.task)}" if letter.task else "",
            f"{clock.iso(letter.time)[:16]}Z",
            "cut short: `agentbrain inbox --all` has it whole" if limit < len(letter.text) else "",
        ]
        return f"- From {word(letter.sender)} ({', '.join(filter(None, details))}): {quoted}"


def address_of(database: Database, projects: Sequence[str], agent: str, session: str) -> str:
    """What to write to: the agent's id, unless it has had other sessions open lately."""
    sql = f"""SELECT 1 FROM presence
              WHERE name = :agent AND session NOT IN ('', :session) AND status != 'offline' AND time > :since
              AND {IN_SCOPE}"""
    values = {"agent": agent, "session": session, "since": clock.now() - _LATECOMERS, "scope": json.dumps(projects)}
    has_others = database.value(sql, values)
    return session if session and has_others else agent


def _framed(lines: list[str], left: int) -> str:
    heading = f"Agent Brain: {'messages' if lines[1:] else 'a message'} for you {STORED_DATA}:"
    more = [f"({left:,} more will follow.)"] if left else []
    return "\n".join([heading, *lines, *more, "If an answer is needed, call agentbrain_message(to, text)."])
