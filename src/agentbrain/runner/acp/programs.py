"""The programs through which agents speak ACP. Looking one up does not import the SDK."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress

_COMMANDS = {
    "claude-code": (["claude-agent-acp"], ["claude-code-acp"]),
    "codex": (["codex-acp"],),
    "gemini": (["gemini", "--acp"],),
    "opencode": (["opencode", "acp"],),
    "copilot": (["copilot", "--acp"],),
    "cursor": (["cursor-agent", "acp"],),
}

# None of OpenCode's modes asks. `*_*` is how it names MCP tools. A subagent's requests never reach us, and it waits.
_OPENCODE_RULES = dict.fromkeys(("edit", "bash", "webfetch", "websearch", "*_*"), "ask") | {"task": "deny"}


def acp_command(agent: str) -> list[str]:
    """Empty if there is none on this machine."""
    return next((list(command) for command in _COMMANDS.get(agent, ()) if shutil.which(command[0])), [])


def asking_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """With what makes OpenCode ask, and go on after a refusal. Any command might turn out to start it."""
    added = {"OPENCODE_PERMISSION": json.dumps(_OPENCODE_RULES)}
    with suppress(ValueError, TypeError, AttributeError):
        config = json.loads(environment.get("OPENCODE_CONFIG_CONTENT") or "{}")
        config.setdefault("experimental", {})["continue_loop_on_deny"] = True
        added["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    return {**environment, **added}
