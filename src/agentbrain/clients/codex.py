"""Codex."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from agentbrain.base.actor import Actor
from agentbrain.base.json_fields import fields_in, objects_in, text_in
from agentbrain.clients.common import blocks_in, editing, patched_files, server_fields, usual_output
from agentbrain.clients.contract import (
    MEMORY_TOOLS,
    RUN_VARIABLES,
    SERVER_NAME,
    Check,
    Client,
    HookCall,
    Hooks,
    Programs,
)
from agentbrain.clients.settings import Block, Entry, Setting, TomlTable

if TYPE_CHECKING:
    from agentbrain.clients.start import Start
    from agentbrain.clients.stream import Stream

NAME = "codex"

_TOOL_PREFIX = f"mcp__{SERVER_NAME.replace('-', '_')}__"
_PATCH = "apply_patch"
_SHELL = "Bash"
# The name of a tool's group, if it has one, comes first.
_DELEGATE = "spawn_agent"
_SESSION_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PostCompact", "Stop")
# Any change to a hook's definition, even to its timeout, takes away the trust of every user who reconnects.
_MATCHERS = {"PreToolUse": f"^({_PATCH}|{_SHELL}|.*{_DELEGATE}|{_TOOL_PREFIX}.*)$", "PostToolUse": f"^{_SHELL}$"}
_TIMEOUT_SECONDS = 15
_END_TIMEOUT_SECONDS = 3
# It starts a server with almost no environment.
_SERVER_VARIABLES = (
    *("AGENT_BRAIN_OFF", "AGENT_BRAIN_READ_GATE", "BRAIN_SKIP_ENFORCE", "HF_HUB_OFFLINE", "CODEX_HOME"),
    *("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", *RUN_VARIABLES),
)


def parse_hook(payload: Mapping[str, Any]) -> HookCall:
    event = text_in(payload, "hook_event_name")
    actor = Actor("agent", NAME, text_in(payload, "session_id"), text_in(payload, "agent_id"))
    call = HookCall("", event, actor, text_in(payload, "cwd") or os.getcwd(), text_in(payload, "tool_use_id"))
    call = call._replace(transcript=text_in(payload, "transcript_path"))
    if not actor.session or not _is_its_own(payload):
        return call
    if event == "SessionStart":
        source = text_in(payload, "source")
        return call._replace(moment="compacted" if source == "compact" else "start", source=source)
    if event == "PostCompact":
        summary = text_in(_last_payload(call, '"type":"compacted"'), "message")
        return call._replace(moment="summarised", source=text_in(payload, "trigger"), summary=summary)
    if event == "SessionEnd":
        return call._replace(moment="end")
    if event == "SubagentStart":
        return call._replace(moment="subagent", subagent_type=text_in(payload, "agent_type"))
    if event == "UserPromptSubmit":
        return call._replace(moment="prompt", prompt=text_in(payload, "prompt"))
    if event == "Stop":
        return call if payload.get("stop_hook_active") else call._replace(moment="stop")
    tool, arguments = text_in(payload, "tool_name"), fields_in(payload, "tool_input")
    call = call._replace(tool=tool.removeprefix(_TOOL_PREFIX))
    if tool == _SHELL and (command := text_in(arguments, "command")):
        return _shell_call(call._replace(command=command), text_in(payload, "tool_response"))
    return _before_tool(call, tool, arguments) if event == "PreToolUse" else call


def _is_its_own(payload: Mapping[str, Any]) -> bool:
    """A session that is not saved has a transcript path of null, as Cursor's may."""
    transcript = payload.get("transcript_path", "")
    is_unsaved = transcript is None and "conversation_id" not in payload
    return is_unsaved or os.path.basename(str(transcript)).startswith("rollout-")


def _before_tool(call: HookCall, tool: str, arguments: Mapping[str, Any]) -> HookCall:
    if tool == _PATCH:
        return editing(call, patched_files(text_in(arguments, "command")))
    if tool.endswith(_DELEGATE):
        subagent_type = text_in(arguments, "agent_type") or "default"
        return call._replace(moment="delegate", prompt=text_in(arguments, "message"), subagent_type=subagent_type)
    return call._replace(moment="own_tool") if tool.startswith(_TOOL_PREFIX) else call


def _shell_call(call: HookCall, output: str) -> HookCall:
    """Only the transcript has the exit code. Without it, a command has neither passed nor failed."""
    if call.event == "PreToolUse":
        # It has no tool for reading.
        words = call.command.split()
        is_whole_read = len(words) == 2 and words[0] == "cat"
        return call._replace(moment="shell", files=[os.path.join(call.folder, words[1])] if is_whole_read else [])
    ended = _last_payload(call, f'"type":"CommandExecution","id":"{call.call_id}"')
    code = fields_in(ended, "item").get("exit_code")
    if call.event != "PostToolUse" or not isinstance(code, int):
        return call
    if code:
        return call._replace(moment="shell_failed", error=f"Exit code {code}\n{output}".strip())
    return call._replace(moment="shell_passed")


def _last_payload(call: HookCall, mark: str) -> Mapping[str, Any]:
    from agentbrain.clients.transcript_end import last_row  # No hook before a tool needs it.

    return fields_in(last_row(call.transcript, mark), "payload")


def probe_payloads(folder: str, id: str) -> list[dict[str, Any]]:
    common = {"session_id": id, "cwd": folder, "transcript_path": None}
    return [
        {**common, "hook_event_name": "SessionStart", "source": "startup"},
        {**common, "hook_event_name": "PreToolUse", "tool_name": f"{_TOOL_PREFIX}recall", "tool_use_id": id},
    ]


def settings(programs: Programs, project: str | None) -> list[Setting]:
    def group(seconds: int = _TIMEOUT_SECONDS, **fields: str) -> dict[str, Any]:
        return {**fields, "hooks": [{"type": "command", "command": programs.hook, "timeout": seconds}]}

    groups = dict.fromkeys(_SESSION_EVENTS, group()) | {"SessionEnd": group(_END_TIMEOUT_SECONDS)}
    groups |= {event: group(matcher=matcher) for event, matcher in _MATCHERS.items()}
    config, hooks = (os.path.join(config_folder(project), name) for name in ("config.toml", "hooks.json"))
    return [
        TomlTable(config, ("mcp_servers", SERVER_NAME), _server(programs)),
        *(Entry(hooks, ("hooks", event), group, is_item=True) for event, group in groups.items()),
    ]


def _server(programs: Programs) -> dict[str, Any]:
    return server_fields(programs) | {
        "env_vars": list(_SERVER_VARIABLES),
        # It takes up a slow server when that is ready. With `required`, a broken one would stop it from starting.
        "startup_timeout_sec": 60,
        "tools": {tool: {"approval_mode": "approve"} for tool in MEMORY_TOOLS},
    }


def config_folder(project: str | None = None) -> str:
    if project:
        return os.path.join(project, ".codex")
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def rules(text: str, project: str | None) -> list[Block]:
    files = [os.path.join(project or config_folder(), name) for name in ("AGENTS.override.md", "AGENTS.md")]
    return blocks_in(files, text, otherwise=files[1])


def _checks(project: str | None) -> list[Check]:
    from agentbrain.clients.codex_checks import Trust  # Only `doctor` needs it.

    trust = Trust(config_folder(), project, config_folder(project))
    return [("project trust", trust.of_project), ("hook trust", trust.of_hooks)]


def launch(start: "Start") -> list[str]:
    """It runs only the hooks that its user has trusted, so it is given none."""
    # Unattended, it could be done before its server is ready.
    server = _server(start.programs) | {"required": start.is_unattended}
    flags = ["--config", f"mcp_servers.{SERVER_NAME}={_toml(server)}"]
    if start.may_fetch:
        flags += ["--config", "sandbox_workspace_write.network_access=true"]
    if start.is_unattended:
        flags = ["exec", "--json", "--sandbox", "workspace-write", "--skip-git-repo-check", *flags]
    return [*flags, start.prompt]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_toml(key)} = {_toml(item)}' for key, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)


def read_row(row: Mapping[str, Any], stream: "Stream") -> None:
    """Its `error` rows and items include mere warnings."""
    stream.session = text_in(row, "thread_id") or stream.session
    kind, item = row.get("type"), fields_in(row, "item")
    if kind == "turn.completed":
        stream.finished()
    elif kind == "turn.failed":
        stream.failed(text_in(row.get("error"), "message"))
    elif kind == "error":
        stream.warned(text_in(row, "message"))
    elif kind == "item.completed":
        _read_item(item, stream)


def _read_item(item: Mapping[str, Any], stream: "Stream") -> None:
    tool = _SHELL if item.get("type") == "command_execution" else text_in(item, "tool")
    if item.get("type") == "agent_message":
        stream.reply(text_in(item, "text"))
    elif item.get("status") == "declined" or "approval is unavailable" in text_in(item.get("error"), "message"):
        stream.refused(tool or _PATCH)
    elif tool:
        stream.tool(tool)
    for change in objects_in(item, "changes"):
        stream.tool(_PATCH, text_in(change, "path"))


CLIENT = Client(
    name=NAME,
    title="Codex",
    signs=lambda: ("codex", config_folder()),
    settings=settings,
    rules=rules,
    tools="all",
    hooks=Hooks(parse_hook, usual_output, probe_payloads),
    checks=_checks,
    advice="trust the project when it asks, then run /hooks in it and trust Agent Brain's. Until then it skips them.",
    session_variable="CODEX_SESSION_ID",
    mcp_name="codex-mcp-client",
    call_id_key="callId",
    program=lambda: ("codex",),
    launch=launch,
    read_row=read_row,
    run_variables=("CODEX_THREAD_ID",),
)
