"""How shell commands ended, and refusing once a command that is known to be a mistake."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from agentbrain.base import clock
from agentbrain.base.checkout import Checkout
from agentbrain.base.evidence import REJECTED, conclusion
from agentbrain.base.ids import digest
from agentbrain.base.settings import Settings
from agentbrain.base.wording import STORED_DATA, quote
from agentbrain.clients.contract import HookCall
from agentbrain.guard.forbidden import forbids
from agentbrain.guard.shell import run_by, simple_commands
from agentbrain.store.activity import Activity
from agentbrain.store.database import Database
from agentbrain.store.directory import CURRENT, IN_SCOPE, Directory

FAILED = "command_failed"

_PASSED = "command_passed"
_REFUSED = "command_refused"
# These fail to say "no", which is an answer and not a mistake.
_QUESTIONS = ("grep", "rg", "diff", "cmp", "test", "[", "which", "pgrep", "ls", "cat", "[[")
_RED_TESTS = r"\d+ (?:failed|failing|failures?)|\bFAIL(?:ED|URES)?\b|AssertionError"
_REASON_CHARS = 400


class FailedCommand(NamedTuple):
    time: int
    session: str
    tool: str
    command: str
    error: str


class CommandGuard:
    def __init__(
        self, database: Database, settings: Settings, call: HookCall, checkout: Checkout, project: str
    ) -> None:
        self._database = database
        self._activity = Activity(database)
        self._settings = settings
        self._call = call
        self._checkout = checkout
        self._project = project
        self._commands = simple_commands(call.command)
        self._key = _key(project, checkout.relative(os.path.realpath(call.folder)), call.command)
        first = next((command for command in self._commands if command[0] != "cd"), [])
        self._runner = digest(project, [word for word in first if word.isalpha()][:3])

    def passed(self) -> None:
        """Only hashes are kept."""
        for key in (self._key, self._runner):
            self._activity.renew(self._call.actor, _PASSED, key)

    def failed(self) -> None:
        # Compiling the redaction patterns would slow every command.
        from agentbrain.base.intake import both_ends, clean
        from agentbrain.base.redaction import project_patterns

        call, patterns = self._call, project_patterns(self._checkout)
        texts = json.dumps([call.tool, clean(call.command, "", patterns), both_ends(call.error, patterns)])
        self._activity.record(call.actor, FAILED, f"{self._key} {call.call_id or clock.now()}", texts, self._project)

    def refusal(self) -> str:
        reasons = self._anti_patterns() | self._past_failures()
        unheard = [reason for key, reason in list(reasons.items())[:3] if self._claim(key)]
        held = f"Agent Brain held this command once {STORED_DATA}:"
        return "\n".join([held, *unheard, "If it is right all the same, run it again."]) if unheard else ""

    def _anti_patterns(self) -> dict[str, str]:
        sql = f"""SELECT version, pattern, passes, fails, note FROM triggers
                  WHERE kind = 'command' AND {IN_SCOPE} AND instr(lower(pattern), :program) AND {CURRENT}"""
        scope = json.dumps(Directory(self._database, self._settings).visible(self._project))
        return {
            id: note
            for outer in self._commands[:50]
            for command in filter(None, (outer, run_by(outer)))
            for id, clause, passes, fails, note in self._database.rows(
                sql, {"scope": scope, "program": command[0].lower(), "now": clock.now()}
            )
            if conclusion(passes, fails, self._settings) != REJECTED and forbids(clause, command)
            # "Never run pytest; use uv run pytest" spares what uv runs.
            if command is outer or not re.search(rf"\b{re.escape(outer[0])}\b", note)
        }

    def _past_failures(self) -> dict[str, str]:
        sql = "SELECT session, value FROM activity WHERE kind = ? AND key BETWEEN ? || ' ' AND ? || '!' ORDER BY time"
        failures = self._database.rows(sql, (FAILED, self._key, self._key))
        sessions = {session for session, _ in failures}
        if (
            len(sessions) < self._settings.failed_sessions
            # This session has seen it fail, and is no doubt working on that.
            or self._call.actor.session in sessions
            or self._activity.find(_PASSED, self._key)
            or self._is_ordinary(error := json.loads(failures[-1][1])[2])
        ):
            return {}
        ending = quote(error[-_REASON_CHARS:], _REASON_CHARS)
        return {self._key: f"- It failed in {len(sessions)} sessions and has never passed. It last ended: {ending}"}

    def _is_ordinary(self, error: str) -> bool:
        """An answer of "no", or red tests that have since gone green under other options."""
        asks = [each[0] in _QUESTIONS or each[:2] in (["git", "grep"], ["git", "diff"]) for each in self._commands]
        if all(asks) or (any(asks) and re.search(r"(?i)exit code:? 1\b", error)):
            return True
        return bool(re.search(_RED_TESTS, error) and self._activity.find(_PASSED, self._runner))

    def _claim(self, key: str) -> bool:
        """A hook that runs twice for one call answers alike."""
        call = self._call
        is_first = self._activity.record(call.actor, _REFUSED, key, call.call_id)
        return is_first or (bool(call.call_id) and self._activity.value(call.actor, _REFUSED, key) == call.call_id)


def recent_failures(database: Database, projects: Sequence[str], limit: int) -> list[FailedCommand]:
    sql = f"SELECT time, session, value FROM activity WHERE kind = :kind AND {IN_SCOPE} ORDER BY time DESC LIMIT :limit"
    rows = database.rows(sql, {"kind": FAILED, "scope": json.dumps(projects), "limit": limit})
    return [FailedCommand(time, session, *json.loads(value)) for time, session, value in rows]


def unresolved_failure(database: Database, session: str) -> FailedCommand | None:
    """A session's last failed command, less those that have passed since."""
    sql = """SELECT time, session, value FROM activity AS failed WHERE session = :session AND kind = :failed
             AND NOT EXISTS (SELECT 1 FROM activity WHERE kind = :passed AND time >= failed.time
                             AND key = substr(failed.key, 1, instr(failed.key, ' ') - 1))
             ORDER BY time DESC LIMIT 1"""
    rows = database.rows(sql, {"session": session, "failed": FAILED, "passed": _PASSED}) if session else []
    return next((FailedCommand(time, session, *json.loads(value)) for time, session, value in rows), None)


def _key(project: str, folder: str, command: str) -> str:
    """The same words in another folder are another command. After a `cd`, the client reports either folder."""
    words = re.sub(r"\s2>&1", "", command).split()
    return digest(project, "" if words[:1] == ["cd"] else folder, words)
