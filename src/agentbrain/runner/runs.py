"""Running an agent on a task. However the run ends, the task is handed in or handed off."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass

from agentbrain.base.intake import clean
from agentbrain.clients import agent_id
from agentbrain.clients.contract import AGENT_VARIABLE, SESSION_VARIABLE, TASK_VARIABLE
from agentbrain.context.task_briefs import TaskBriefs
from agentbrain.runner.choosing import Chooser
from agentbrain.runner.launch import Launch, Outcome, RunOptions
from agentbrain.sessions.sessions import Sessions
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import Task
from agentbrain.tasks.task_sessions import CRASHED, HEADLESS, Session

Show = Callable[[str, str], None]


@dataclass(frozen=True)
class Run:
    task: Task
    sessions: list[Session]
    """More than one after a failover."""


class Runs:
    def __init__(self, parts: TaskParts, briefs: TaskBriefs, chooser: Chooser, digests: Sessions) -> None:
        self._parts = parts
        self._briefs = briefs

    def run(self, agent: str, task: str = "", *, options: RunOptions | None = None, show: Show = print) -> Run:
        """Returns when the agent has ended. `show` gets each line of the transcript: its kind and its text."""
        parts, options = self._parts, options or RunOptions()
        found = parts.reader.get(task)
        if options.mode != HEADLESS:
            raise NotImplementedError
        from agentbrain.runner.acp.driver import drive_headless

        found = parts.worktrees.add(found.id)
        session = parts.claims._begin(found, agent_id(agent), options.mode)
        prompt = parts.sessions.keep_prompt(session, self._briefs._for_launch(found.id, has_tools=True))
        names = {AGENT_VARIABLE: session.agent_id, SESSION_VARIABLE: session.session_id, TASK_VARIABLE: found.id}

        def say(kind: str, text: str) -> None:
            text = clean(text, "message")
            parts.workspace.feed.add(found.project, session.folder, session.agent_id, session.session_id, kind, text)
            show(kind, text)

        outcome = Outcome(CRASHED, "The run failed.")
        try:
            launch = Launch(
                parts=parts,
                session=session,
                folder=session.folder,
                prompt=prompt,
                environment={**os.environ, **names},
                options=options,
                say=say,
                halted=threading.Event(),
            )
            outcome = drive_headless(launch)
        finally:
            parts.claims._end(session, outcome.ending, outcome.reason, last_words=outcome.last_words)
        return Run(parts.reader.get(found.id), [parts.sessions.get(session.session_id)])

    def start(self, agent: str, task: str = "", *, options: RunOptions | None = None) -> Session:
        """As `run`, in a process of its own that outlives this one. Returns once the agent owns the task."""
        raise NotImplementedError
