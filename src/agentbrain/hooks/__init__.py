"""`agentbrain-hook CLIENT`: reads a client's payload on stdin and answers it.

A hook never breaks a session. When it fails or runs late it exits 0 and leaves a record for `doctor`.
"""

import gc
import json
import os
import sys
import threading
from contextlib import suppress
from typing import Any

from agentbrain.base.home import default_home
from agentbrain.clients import client_called
from agentbrain.clients.contract import HookCall, HookReply
from agentbrain.guard.arrears import answer_with_arrears
from agentbrain.guard.tool_call import MOMENTS, answer_tool_call

_CONVERSATION = ("start", "compacted", "summarised", "subagent", "prompt")
_QUICK_SECONDS = 2.5
_SLOW_SECONDS = 8
_MAX_PAYLOAD_BYTES = 64 << 20


def main() -> None:
    # The process is too short-lived for garbage to matter.
    gc.disable()
    code = answer_stdin()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    # Tearing down the interpreter is a tenth of a tool-call hook's time, and everything is closed.
    os._exit(code)


def answer_stdin() -> int:
    """Returns the exit code."""
    if os.environ.get("AGENT_BRAIN_OFF") == "1":
        return 0
    try:
        return _run(sys.argv[1] if len(sys.argv) > 1 else "")
    except Exception as error:  # noqa: BLE001 - the boundary: whatever went wrong, the agent goes on
        _record(f"{type(error).__name__}: {error}")
        return 0


def _run(client_name: str) -> int:
    client = client_called(client_name)
    deadline = _give_up_after(_QUICK_SECONDS)
    if client.hooks is None:
        raise ValueError(f"{client.name} has no hooks")

    def answer(call: HookCall) -> HookReply:
        if call.moment not in _CONVERSATION:
            return answer_tool_call(default_home(), call) if call.moment in MOMENTS else HookReply()
        deadline.cancel()
        _give_up_after(_SLOW_SECONDS)
        return _answer_from_brain(call)

    call = client.hooks.parse(_read_payload())
    reply = answer_with_arrears(default_home(), client.hooks, call, answer) if client.hooks.deaf_at else answer(call)
    if call.moment in ("stop", "end"):
        _wake_worker(call)
    if call.moment == "end":
        _end_session(call)
    output = client.hooks.output(call, reply)
    for stream, text in ((sys.stdout, output.stdout), (sys.stderr, output.stderr)):
        stream.buffer.write(f"{text}\n".encode(errors="replace") if text else b"")
    return output.code


def _answer_from_brain(call: HookCall) -> HookReply:
    # Imported here so that a tool call never pays for it.
    from agentbrain.hooks.conversation import answer

    return HookReply(context=answer(call))


def _wake_worker(call: HookCall) -> None:
    from agentbrain.sessions.waking import wake_after

    wake_after(default_home(), call)


def _end_session(call: HookCall) -> None:
    from agentbrain.hooks.ending import end_session

    end_session(default_home(), call)


def _read_payload() -> dict[str, Any]:
    """Stop as soon as the JSON is whole: a client may leave stdin open."""
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk
        if len(data) > _MAX_PAYLOAD_BYTES:
            raise ValueError(f"the payload is over {_MAX_PAYLOAD_BYTES >> 20} MB")
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError):
                return dict(json.loads(data))
    return dict(json.loads(data))


def _give_up_after(seconds: float) -> threading.Timer:
    def give_up() -> None:
        _record(f"no answer within {seconds} s; the store was locked, stdin stayed open or the machine was busy")
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    return timer


def _record(cause: str) -> None:
    from agentbrain.base.fault_log import record_fault

    with suppress(OSError):
        record_fault(default_home(), "hook", cause)
