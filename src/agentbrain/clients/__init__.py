"""One module for each agent client: its payloads, its replies and its config files."""

import os
from importlib import import_module

from agentbrain.base.actor import Actor
from agentbrain.base.errors import UsageError
from agentbrain.clients.contract import AGENT_VARIABLE, RUN_VARIABLES, SESSION_VARIABLE, Client
from agentbrain.clients.shells import running_agent

NAMES = (
    # Tested with the real client.
    *("claude-code", "codex", "gemini", "opencode"),
    # Following their documentation.
    *("cursor", "vscode", "copilot", "windsurf", "cline", "continue", "antigravity", "aider"),
)
LAUNCHABLE = ("claude-code", "codex", "gemini", "opencode", "cursor", "copilot", "aider", "vscode")
_ALIASES = {"claude": "claude-code", "cursor-agent": "cursor", "gemini-cli": "gemini"}


def client_called(name: str) -> Client:
    """Only its own module is imported, since a hook pays for each."""
    if name.strip().lower() not in NAMES:
        raise UsageError(f"Unknown client {name!r}. Use one of: {', '.join(NAMES)}.")
    client: Client = import_module(f"{__name__}.{name.strip().lower().replace('-', '_')}").CLIENT
    return client


def agent_id(name: str) -> str:
    """An agent's id, however it was typed. It need not be a client that we know."""
    from agentbrain.base.intake import label  # Compiling the redaction patterns would slow every hook.

    typed = label(name).removeprefix("@").replace(" ", "-")
    return _ALIASES.get(typed, typed)


def all_clients() -> list[Client]:
    return list(map(client_called, NAMES))


def session_variables() -> set[str]:
    """Those that tie a process to an agent's session. A program that inherited them would be taken for that agent."""
    own = (name for each in all_clients() for name in (each.session_variable, each.shell_variable, *each.run_variables))
    return {*filter(None, own), *RUN_VARIABLES}


def shell_actor() -> Actor:
    """Who is running this process: the agent whose shell it is in, or else the user."""
    agents = [
        Actor("agent", client.name, os.environ.get(client.session_variable, ""))
        for client in all_clients()
        if os.environ.get(client.session_variable) or os.environ.get(client.shell_variable)
    ]
    launched = os.environ.get(AGENT_VARIABLE, "").strip()
    if not agents and launched:
        return Actor("agent", agent_id(launched), os.environ.get(SESSION_VARIABLE, ""))
    return running_agent(agents) if agents else Actor("user")
