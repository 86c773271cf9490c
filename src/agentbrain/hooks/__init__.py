"""`agentbrain-hook CLIENT`: reads a client's payload on stdin and answers it.

A hook never breaks a session. When it fails or runs late it exits 0 and leaves a record for `doctor`.
"""

import gc
import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from agentbrain.base.errors import StoreError
from agentbrain.base.home import default_home
from agentbrain.clients import client_called
from agentbrain.clients.contract import HookCall, HookReply, Hooks
from agentbrain.guard.company import with_messages
from agentbrain.guard.tool_call import MOMENTS, answer_tool_call
from agentbrain.store.activity import activity_store
from agentbrain.store.database import Database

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
        record_failure(f"{type(error).__name__}: {error}")
        return 0


def _run(client_name: str) -> int:
    client = client_called(client_name)
    deadline = _give_up_after(_QUICK_SECONDS)
    if client.hooks is None:
        raise ValueError(f"{client.name} has no hooks")

    call = client.hooks.parse(_read_payload())
    with ExitStack() as stack:
        # Opened once and only when needed: a window's named brain loads even if the store is damaged.
        store = cache(lambda: stack.enter_context(activity_store(default_home())))
        reply = _answer(client.hooks, call, store, deadline) if call.moment else HookReply()
    output = client.hooks.output(call, reply)
    for stream, text in ((sys.stdout, output.stdout), (sys.stderr, output.stderr)):
        stream.buffer.write(f"{text}\n".encode(errors="replace") if text else b"")
    return output.code


def _answer(hooks: Hooks, call: HookCall, store: Callable[[], Database | None], deadline: threading.Timer) -> HookReply:
    def answer(call: HookCall) -> HookReply:
        if call.moment in _CONVERSATION:
            deadline.cancel()
            _give_up_after(_SLOW_SECONDS)
            return _answer_from_brain(call)
        database = store() if call.moment in MOMENTS else None
        return answer_tool_call(database, default_home(), call) if database else HookReply()

    if hooks.deaf_at and (database := store()):
        from agentbrain.guard.arrears import answer_with_arrears  # Few clients need it.

        reply = answer_with_arrears(database, hooks, call, answer)
    else:
        reply = answer(call)
    if call.moment in ("stop", "end"):
        _wake_worker(call)
    # After all that may fail, since a message is taken only once.
    with suppress(StoreError):
        if database := store():
            reply = with_messages(database, hooks, call, reply)
            _measure(database, hooks, call, reply)
    if call.moment == "end":
        _end_session(call)
    # After the handoff, so that the round takes it along.
    if call.moment in ("stop", "end"):
        with suppress(StoreError):
            _wake_sync(store(), call)
    return reply


def _measure(database: Database, hooks: Hooks, call: HookCall, reply: HookReply) -> None:
    # Some clients have no way to hear a reply at some moments.
    if any(reply) and hooks.output(call, reply) != hooks.output(call, HookReply()):
        from agentbrain.guard.spoken import HOOK, note_spoken  # Most hooks say nothing.

        note_spoken(database, call.actor, call.folder, HOOK, reply)


def _answer_from_brain(call: HookCall) -> HookReply:
    # Imported here so that a tool call never pays for it.
    from agentbrain.hooks.conversation import answer

    return HookReply(context=answer(call))


def _wake_worker(call: HookCall) -> None:
    from agentbrain.sessions.waking import wake_after

    wake_after(default_home(), call)


def _wake_sync(database: Database | None, call: HookCall) -> None:
    from agentbrain.base.checkout import find_checkout
    from agentbrain.sessions.waking import wake_sync

    if database and (checkout := find_checkout(call.folder)):
        wake_sync(database, checkout)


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
        record_failure(f"no answer within {seconds} s; the store was locked, stdin stayed open or the machine was busy")
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    return timer


def record_failure(cause: str) -> None:
    from agentbrain.base.fault_log import record_fault

    with suppress(OSError):
        record_fault(default_home(), "hook", cause)
