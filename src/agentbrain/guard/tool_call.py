"""Answering a tool-call hook."""

import os
from contextlib import closing

from agentbrain.base.checkout import find_checkout
from agentbrain.base.home import store_path
from agentbrain.base.settings import Settings, load_settings
from agentbrain.clients.contract import HookCall, HookReply
from agentbrain.guard import callers, gate
from agentbrain.guard.file_notes import file_note
from agentbrain.guard.reads import after_whole_read
from agentbrain.store.activity import Activity
from agentbrain.store.database import FORMAT_VERSION, Database
from agentbrain.store.directory import Directory

MOMENTS = ("edit", "read", "own_tool", "delegate")


def answer_tool_call(home: str, call: HookCall) -> HookReply:
    # Creating or migrating the store is slow, and the session's start has done it.
    if not os.path.exists(store_path(home)):
        return HookReply()
    with closing(Database(store_path(home), wait_seconds=1.5)) as database:
        if database.version != FORMAT_VERSION:
            return HookReply()
        # Only activity is written here, and it is not worth a wait for the disk.
        database.run("PRAGMA synchronous = NORMAL")
        if call.moment == "read":
            return HookReply(context="".join(after_whole_read(database, call.actor, path) for path in call.files))
        if call.moment == "own_tool":
            callers.stamp_call(Activity(database), call.actor, call.call_id)
        elif call.moment == "delegate":
            _keep_delegation(database, call)
        settings = load_settings(home)
        replies = [_answer_edit(database, settings, call, path) for path in call.files]
    context = "\n".join(reply.context for reply in replies if reply.context)
    refusal = next((reply.refusal for reply in replies if reply.refusal), "")
    return HookReply(refusal=f"{refusal}\n{context}".strip()) if refusal else HookReply(context=context)


def _answer_edit(database: Database, settings: Settings, call: HookCall, path: str) -> HookReply:
    path = os.path.realpath(path)
    directory = Directory(database, settings)
    checkout = find_checkout(os.path.dirname(path))
    if not checkout or not (project := directory.project_at(checkout)):
        return HookReply()
    relative = checkout.relative(path)
    verdict = HookReply()
    if checkout.connected_project() and not gate.is_exempt(path, relative, settings):
        verdict = gate.judge_edit(database, settings, call, project, repo=checkout.root)
    # A path means nothing in another repository, so the projects of a shared group are left out.
    note = file_note(database, call.actor, directory.family(project), relative)
    return verdict._replace(context=f"{verdict.context}\n{note}".strip())


def _keep_delegation(database: Database, call: HookCall) -> None:
    # Compiling the redaction patterns would slow every edit.
    from agentbrain.base.intake import both_ends
    from agentbrain.base.redaction import project_patterns

    if checkout := find_checkout(call.folder):
        prompt = both_ends(call.prompt, project_patterns(checkout))
        callers.keep_delegation(Activity(database), call.actor, call.call_id, call.subagent_type, prompt)
