"""Answering a tool-call hook. What only one kind of call needs is imported there, so that no other pays for it."""

from agentbrain.base.checkout import find_checkout
from agentbrain.base.settings import Settings, load_settings
from agentbrain.clients.contract import HookCall, HookReply
from agentbrain.clients.shells import note_command
from agentbrain.guard import callers
from agentbrain.guard.read_gate import ReadGate
from agentbrain.store.activity import Activity
from agentbrain.store.database import Database
from agentbrain.store.directory import Directory

MOMENTS = ("edit", "read", "shell", "shell_passed", "shell_failed", "own_tool", "delegate", "stop")


def answer_tool_call(database: Database, home: str, call: HookCall) -> HookReply:
    settings = load_settings(home)
    read_gate = ReadGate(database, call.actor, settings)
    if call.command:
        note_command(Activity(database), call)
    if call.moment == "edit":
        return _answer_edit(database, settings, call)
    if call.moment in ("read", "shell"):
        held = read_gate.judge(call)
        if held.refusal:
            return held
        hints = [_hint(database, call, path) for path in call.files]
        return _joined([held, *hints, _answer_command(database, settings, call)])
    if call.moment == "stop":
        return _before_stop(database, settings, call)
    if call.moment == "own_tool":
        callers.stamp_call(Activity(database), call)
        # Also when the call fails or goes to another store, since the agent has done what it was asked.
        if call.tool == "route_task":
            read_gate.routed()
    elif call.moment == "delegate":
        _keep_delegation(database, call)
    return _answer_command(database, settings, call)


def _joined(replies: list[HookReply]) -> HookReply:
    context = "\n".join(reply.context for reply in replies if reply.context)
    refusal = next((reply.refusal for reply in replies if reply.refusal), "")
    return HookReply(refusal=f"{refusal}\n{context}".strip()) if refusal else HookReply(context=context)


def _answer_command(database: Database, settings: Settings, call: HookCall) -> HookReply:
    if not call.command or not (checkout := find_checkout(call.folder)):
        return HookReply()
    # Imported here, since hashing takes a while to load and no other tool call needs it.
    from agentbrain.guard.commands import CommandGuard

    if not (project := Directory(database, settings).project_at(checkout)):
        return HookReply()
    guard = CommandGuard(database, settings, call, checkout, project)
    if call.moment == "shell":
        return HookReply(refusal=guard.refusal())
    if call.moment == "shell_passed":
        guard.passed()
    else:
        guard.failed()
    return HookReply()


def _answer_edit(database: Database, settings: Settings, call: HookCall) -> HookReply:
    from agentbrain.guard.edits import EditGuard

    guard = EditGuard(database, settings, call)
    if (reply := _joined(guard.judge())).refusal:
        return reply
    ReadGate(database, call.actor, settings).edited()
    return _joined([HookReply(context=guard.record()), reply])


def _hint(database: Database, call: HookCall, path: str) -> HookReply:
    from agentbrain.guard.reads import after_whole_read

    return HookReply(context=after_whole_read(database, call.actor, path))


def _before_stop(database: Database, settings: Settings, call: HookCall) -> HookReply:
    """Every reason to keep the agent going is in this one reply, to which its messages are then added."""
    from agentbrain.guard.review_queue import review_reminder

    reminders = [ReadGate(database, call.actor, settings).reminder()]
    if checkout := find_checkout(call.folder):
        directory = Directory(database, settings)
        family = directory.family(directory.project_at(checkout))
        reminders.append(review_reminder(database, checkout, family, call.actor))
    return HookReply(context="\n".join(filter(None, reminders)))


def _keep_delegation(database: Database, call: HookCall) -> None:
    # Compiling the redaction patterns would slow every edit.
    from agentbrain.base.intake import both_ends
    from agentbrain.base.redaction import project_patterns

    if checkout := find_checkout(call.folder):
        prompt = both_ends(call.prompt, project_patterns(checkout))
        callers.keep_delegation(Activity(database), call.actor, call.call_id, call.subagent_type, prompt)
