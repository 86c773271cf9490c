"""The agents that can be launched, and how."""

import shutil

from agentbrain.tasks.task_sessions import EDITOR, HEADLESS, INTERACTIVE, PRINT

_PROGRAMS = {"claude-code": "claude", "cursor": "cursor-agent", "vscode": "code"}
LAUNCHABLE = ("claude-code", "codex", "gemini", "opencode", "cursor", "copilot", "aider", "vscode")


def modes_of(agent: str) -> list[str]:
    """The ways in which an agent can be started on this machine: none, if it is not installed."""
    from agentbrain.runner.acp.programs import acp_command

    found = agent in LAUNCHABLE and shutil.which(_PROGRAMS.get(agent, agent))
    own = ([EDITOR] if agent == "vscode" else [INTERACTIVE, PRINT]) if found else []
    return [*own, *([HEADLESS] if acp_command(agent) else [])]
