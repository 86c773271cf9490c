"""Hooks at a session's start, a compaction, a subagent's start and a prompt, which may open the whole Brain."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from agentbrain.base.budget import START_TOKENS
from agentbrain.base.checkout import find_checkout
from agentbrain.clients.contract import HookCall
from agentbrain.context.brains.moments import BrainMoment
from agentbrain.guard.callers import drop_delegations, take_delegation
from agentbrain.guard.read_gate import ReadGate
from agentbrain.guard.said import first_time, is_new_compaction
from agentbrain.hooks import record_failure

# A longer stretch of history could outlast the hook's deadline, so it is left to the MCP server.
_MAX_NEW_COMMITS = 200
_STORE_SECONDS = 6


def answer(call: HookCall) -> str:
    """The window's named brain and the store each have their say, even when the other fails."""
    moment = None
    with _faults_recorded():
        moment = BrainMoment(call)
    if moment and moment.has_text:
        return moment.along_with(_from_store_in_time(call))
    return _from_store(call)


def _from_store_in_time(call: HookCall) -> str:
    texts = []

    def ask() -> None:
        with _faults_recorded():
            texts.append(_from_store(call))

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(_STORE_SECONDS)
    if asking.is_alive():
        record_failure(f"no answer from the store within {_STORE_SECONDS} s; it was locked or the machine was busy")
    return "".join(texts)


def _from_store(call: HookCall) -> str:
    if call.moment == "summarised" or find_checkout(call.folder) is None:
        return ""
    # Slow to import, and outside a project there is no need.
    from agentbrain.base.tokens import estimate_tokens
    from agentbrain.brain import Brain

    with Brain(call.folder, actor=call.actor) as brain:
        workspace, briefing = brain._workspace, brain._briefing
        workspace.database.run("PRAGMA synchronous = NORMAL")
        brain.reverts.catch_up(at_most=_MAX_NEW_COMMITS)
        if call.moment == "start":
            brain._catch_up()
            text = briefing.at_start(call.source)
        elif call.moment == "compacted":
            text = briefing.after_compaction() if is_new_compaction(workspace.database, call.actor) else ""
        elif call.moment == "subagent":
            task = call.prompt or take_delegation(workspace.activity, call.actor, call.subagent_type)
            text = briefing.for_subagent(task)
        else:
            drop_delegations(workspace.activity, call.actor)
            ReadGate(workspace.database, call.actor, workspace.settings).begin_turn()
            text = briefing.for_prompt(call.prompt)
        for notice in brain.take_notices()[:2] if text else ():
            noted = f"{text}\nNote: {notice[:300]}"
            has_room = call.moment != "start" or estimate_tokens(noted) <= START_TOKENS
            if has_room and first_time(workspace.activity, call.actor, notice):
                text = noted
        return text


@contextmanager
def _faults_recorded() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - a boundary: the other half of the answer must still arrive
        record_failure(f"{type(error).__name__}: {error}")
