"""The sample agents. They act through the operations that real ones use, but no program is behind them."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from agentbrain.base.actor import Actor
from agentbrain.base.files import write_atomically
from agentbrain.brain import Brain
from agentbrain.clients import NAMES
from agentbrain.tasks.task_sessions import PRINT, Session

Scene = Mapping[str, Any]


def script() -> Scene:
    return tomllib.loads((files("agentbrain.demo") / "sample.toml").read_text(encoding="utf-8"))


def write_files(folder: str | Path, contents: Mapping[str, str]) -> None:
    for name, text in contents.items():
        write_atomically(os.path.join(folder, name), text)


class Cast:
    def __init__(self, brain: Brain) -> None:
        self.brain = brain
        self._working: dict[str, Session] = {}

    @contextmanager
    def playing(self, agent: str, session: str = "") -> Iterator[Brain]:
        """A role is a subagent of Claude Code."""
        session = session or (self._working[agent].session_id if agent in self._working else f"sample-{agent}")
        actor = Actor("agent", agent if agent in NAMES else "claude-code", session, name=agent)
        with self.brain._workspace.acting_as(Actor("user") if agent == "user" else actor):
            yield self.brain

    def working(self) -> list[Session]:
        return list(self._working.values())

    def begin(self, agent: str, task: str) -> Session:
        self._working[agent] = self.brain._parts.claims._begin(self.brain.tasks.get(task), agent, PRINT)
        return self._working[agent]

    def end(self, agent: str, ending: str, reason: str) -> None:
        self.brain._parts.claims._end(self._working.pop(agent), ending, reason)

    def say(self, agent: str, kind: str, text: str) -> None:
        workspace, session = self.brain._workspace, self._working.get(agent)
        folder, id = (session.folder, session.session_id) if session else (workspace.folder, f"sample-{agent}")
        workspace.feed.add(workspace.projects.for_writing(), folder, agent, id, kind, text)

    def edit(self, agent: str, contents: Mapping[str, str]) -> None:
        write_files(self._working[agent].folder, contents)
        for name in contents:
            self.say(agent, "edit", name)

    def report(self, agent: str, status: str, **details: str) -> None:
        with self.playing(agent) as brain:
            brain.presence.heartbeat(agent, status, **details)
