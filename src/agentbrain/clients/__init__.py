"""One module for each agent client: its payloads, its replies and its config files."""

import os

from agentbrain.base.actor import Actor
from agentbrain.base.errors import UsageError
from agentbrain.clients import claude_code
from agentbrain.clients.contract import Client

CLIENTS: dict[str, Client] = {claude_code.NAME: claude_code}


def client_called(name: str) -> Client:
    if client := CLIENTS.get(name.strip().lower()):
        return client
    raise UsageError(f"Unknown client {name!r}. Use one of: {', '.join(CLIENTS)}.")


def shell_actor() -> Actor:
    """Who is running this process: the agent whose shell it is in, or else the user."""
    for client in CLIENTS.values():
        if session := os.environ.get(client.SESSION_VARIABLE):
            return Actor("agent", client.NAME, session)
    return Actor("user")
