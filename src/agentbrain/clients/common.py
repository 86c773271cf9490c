"""What several clients do alike."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any

from agentbrain.base.files import text_if_readable
from agentbrain.clients.contract import HookCall, HookOutput, HookReply, Programs
from agentbrain.clients.settings import BLOCK_START, Block

_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_WHOLE_FILE_LINES = 1000


def server_fields(programs: Programs) -> dict[str, Any]:
    command, *arguments = programs.server
    return {"command": command, "args": arguments, "env": dict(programs.environment)}


def blocks_in(files: Sequence[str], text: str, *, otherwise: str) -> list[Block]:
    """For a client that reads only the first of some files that exists. A block in another is still ours to remove."""
    read = next(filter(os.path.exists, files), otherwise)
    return [Block(file, text) for file in files if file == read or BLOCK_START in text_if_readable(file)]


def patched_files(patch: str) -> list[str]:
    lines = map(str.strip, patch.split("\n"))
    return [line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCH_HEADS)]


def editing(call: HookCall, paths: Iterable[str]) -> HookCall:
    files = [os.path.join(call.folder, path) for path in dict.fromkeys(paths) if path]
    return call._replace(moment="edit", files=files) if files else call


def reading(call: HookCall, path: str, first_line: object = None, lines: object = None) -> HookCall:
    """A search has no path."""
    is_whole = path and first_line in (None, 0, 1) and (not isinstance(lines, int) or lines >= _WHOLE_FILE_LINES)
    return call._replace(moment="read", files=[os.path.join(call.folder, path)] if is_whole else [])


def own_tool(call: HookCall, tool: str, arguments: object) -> HookCall:
    """For a client that gives its MCP server no call id."""
    return call._replace(moment="own_tool", tool=tool, call_id=call_key(tool, arguments))


def call_key(tool: str, arguments: object) -> str:
    """What both the hook and the server see of a call."""
    from agentbrain.base.ids import digest  # Hashing takes a while to load.

    return digest(tool, json.dumps(arguments or {}, sort_keys=True))


def usual_output(call: HookCall, reply: HookReply) -> HookOutput:
    if reply.refusal:
        return HookOutput(stderr=reply.refusal, code=2)
    if not reply.context:
        return HookOutput()
    if call.moment == "stop":
        return HookOutput(json.dumps({"decision": "block", "reason": reply.context}))
    context = {"hookEventName": call.event, "additionalContext": reply.context}
    return HookOutput(json.dumps({"hookSpecificOutput": context}))
