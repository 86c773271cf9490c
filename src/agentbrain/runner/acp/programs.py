"""The programs through which agents speak ACP. Looking one up does not import the SDK."""

import json
import shutil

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
ASKING_VARIABLES = {"OPENCODE_PERMISSION": json.dumps(_OPENCODE_RULES)}


def acp_command(agent: str) -> list[str]:
    """Empty if there is none on this machine."""
    return next((list(command) for command in _COMMANDS.get(agent, ()) if shutil.which(command[0])), [])
