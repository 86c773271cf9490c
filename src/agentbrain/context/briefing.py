"""What the hooks say unasked. Each thing is said once to each agent, and nothing relevant means no text."""

import re
from collections.abc import Iterable

from agentbrain.base.budget import fit
from agentbrain.base.marks import BRIEF
from agentbrain.base.tokens import estimate_tokens
from agentbrain.base.wording import STORED_DATA, count, word
from agentbrain.context.protocol import protocol
from agentbrain.context.routing.hook_text import hook_lines
from agentbrain.context.routing.router import Router
from agentbrain.context.task_briefs import TaskBriefs
from agentbrain.context.task_gate import holds_edits
from agentbrain.context.task_news import TaskNews
from agentbrain.guard import said
from agentbrain.memory.digest_lines import digest_story, which_session
from agentbrain.memory.lessons import Lessons
from agentbrain.memory.lines import full_line, short_line
from agentbrain.memory.reader import Reader
from agentbrain.memory.records import Digest, Failure
from agentbrain.memory.warnings import Warnings
from agentbrain.sessions.sessions import Sessions
from agentbrain.store.workspace import Workspace

_MIN_PROMPT_WORDS = 3
_MAX_AREAS = 5
_MAX_CARRIED = 5
_MAX_HEARD = 100
_PREFERENCE_TOKENS = 350
_PREFERENCE_AND_TASK_TOKENS = 520
_LAST_SESSION_TOKENS = 120
_WORDS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[^\s\u3040-\u30ff\u3400-\u9fff]+")
_MEMORY_ID = re.compile(r"\b(?:dec|learn|fact|dig)_[\w.]*\w")
_SLASH_COMMAND = re.compile(r"\s*/[\w:.-]+(\s|$)")


class Briefing:
    def __init__(
        self,
        workspace: Workspace,
        reader: Reader,
        warnings: Warnings,
        lessons: Lessons,
        router: Router,
        sessions: Sessions,
        tasks: TaskBriefs,
    ) -> None:
        self._workspace = workspace
        self._reader = reader
        self._warnings = warnings
        self._lessons = lessons
        self._router = router
        self._sessions = sessions
        self._tasks = TaskNews(tasks)

    def at_start(self, source: str = "") -> str:
        """The task, how much is known, the preferences and the last session. All else waits until it is relevant."""
        self._workspace.activity.expire()
        launch_prompt = self._tasks.arrive(is_cleared=source == "clear")
        self._note_heard(launch_prompt)
        return fit([*self._overview([] if launch_prompt else self._tasks.for_hook()), self._last_session()])

    def after_compaction(self) -> str:
        """The brief again, with this session's open decisions and the warnings that it had been given."""
        workspace, scope = self._workspace, self._workspace.projects.scope()
        heard = said.already_said(workspace.activity, workspace.actor)
        said.start_over(workspace.activity, workspace.actor)
        own = "planned_in = :session AND planned_in != '' AND (warns OR status = 'pending')"
        decided = self._reader.decisions(own, scope, "created DESC", _MAX_CARRIED, session=workspace.actor.session)
        warned = [m for m in self._reader.by_ids(heard[::-1][:50]) if isinstance(m, Failure) and m.warns]
        failures = self._reader.shown(self._unsaid([*(d for d in decided if d.warns), *warned][:_MAX_CARRIED]))
        pending = [short_line(decision) for decision in decided if not decision.warns]
        blocks = self._overview(self._tasks.for_hook())
        if failures:
            blocks += [f"Failures that came up in this session {STORED_DATA}:", *map(full_line, failures)]
        if pending:
            blocks += [f"This session's decisions that await log_outcome {STORED_DATA}:", *pending]
        return fit(blocks)

    def for_subagent(self, task: str) -> str:
        """A subagent is not sent the server's instructions, and no prompt hook sees its task."""
        counts, rule = self._failure_counts(), self._gate_rule()
        brief = " ".join(filter(None, ("Agent Brain (agent-brain tools):", protocol(), counts, rule)))
        return fit(
            [brief if (counts or rule) and self._is_new("brief") else "", *self._preferences(), self.for_prompt(task)]
        )

    def for_prompt(self, prompt: str) -> str:
        activity, actor = self._workspace.activity, self._workspace.actor
        # A brief, whether pasted or sent by a launcher, is not the user's request.
        self._note_heard("\n".join(re.findall(BRIEF, prompt, re.S)))
        prompt = re.sub(BRIEF, "", prompt, flags=re.S)
        # Another session may have ended while this one waited for its first prompt.
        last = self._last_session() if not actor.subagent and activity.record(actor, "prompted", "") else ""
        if _SLASH_COMMAND.match(prompt) or len(_WORDS.findall(prompt[:200])) < _MIN_PROMPT_WORDS:
            return last
        return fit([last, *hook_lines(self._router._unasked(prompt))])

    def _overview(self, tasks: list[str]) -> list[str]:
        self._note_heard(told := "\n".join(tasks))
        preferences = self._preferences(min(_PREFERENCE_TOKENS, _PREFERENCE_AND_TASK_TOKENS - estimate_tokens(told)))
        overview = " ".join(filter(None, (self._failure_counts(), self._gate_rule())))
        return [*tasks, f"Agent Brain: {overview}" if overview and self._is_new("brief") else "", *preferences]

    def _note_heard(self, brief: str) -> None:
        """What a task's brief has said is not said again."""
        ids = _MEMORY_ID.findall(brief)[:_MAX_HEARD]
        digests = [_news_of(each) for each in self._reader.by_ids(ids) if isinstance(each, Digest)]
        said.mark_said(self._workspace.activity, self._workspace.actor, [*ids, *digests])

    def _last_session(self) -> str:
        digest = self._sessions._last_other()
        if not (digest and self._is_new(_news_of(digest))):
            return ""
        said.mark_said(self._workspace.activity, self._workspace.actor, [digest.id])
        heading = f"Agent Brain: last session here, {which_session(digest)} {STORED_DATA}: "
        return heading + digest_story(digest, _LAST_SESSION_TOKENS - estimate_tokens(heading))

    def _preferences(self, room: int = _PREFERENCE_TOKENS) -> list[str]:
        rules = []
        for lesson in self._lessons.preferences():
            if lesson.is_rule and (room := room - estimate_tokens(full_line(lesson))) >= 0:
                rules.append(lesson)
        heading = "Agent Brain: preferences that the user stated or verdicts proved"
        more = " (start_brief has more)" if room < 0 else ""
        return [f"{heading}{more}:", *lines] if (lines := list(map(full_line, self._unsaid(rules)))) else []

    def _failure_counts(self) -> str:
        by_area = self._warnings.failures_by_area(self._workspace.projects.scope())
        areas = [f"{word(area, 30)} {number}" for area, number in by_area.items()]
        shown = ", ".join(areas[:_MAX_AREAS]) + (
            f", {len(areas) - _MAX_AREAS} more areas" if areas[_MAX_AREAS:] else ""
        )
        total = count(sum(by_area.values()), "approach", "approaches")
        return f"{total} on record as rejected or failed ({shown}); pre_check finds the relevant ones." if areas else ""

    def _gate_rule(self) -> str:
        is_gated = holds_edits(self._workspace, self._workspace.actor.client)
        return "Code edits are held until this session calls log_decision." if is_gated else ""

    def _unsaid(self, memories: Iterable[Failure]) -> list[Failure]:
        return [memory for memory in memories if self._is_new(memory.id)]

    def _is_new(self, key: str) -> bool:
        return said.first_time(self._workspace.activity, self._workspace.actor, key)


def _news_of(digest: Digest) -> str:
    """A session that has ended a turn or begun another since it was named is news again."""
    return f"{digest.id} {digest.turns} {digest.ending}"
