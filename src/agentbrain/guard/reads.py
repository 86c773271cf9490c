"""What follows when an agent reads a whole file."""

import os

from agentbrain.base.actor import Actor
from agentbrain.base.checkout import find_checkout
from agentbrain.base.wording import quote
from agentbrain.code.languages import language_of
from agentbrain.guard.said import already_said, first_time
from agentbrain.store.activity import Activity
from agentbrain.store.database import Database
from agentbrain.store.savings import CHARS_PER_TOKEN, SavingsLedger

LARGE_FILE_BYTES = 10_000

_HINT = "get_san hint"


def after_whole_read(database: Database, actor: Actor, path: str) -> str:
    """It cancels what an outline of the file had saved. The first large file read so earns a hint."""
    path, ledger, activity = os.path.realpath(path), SavingsLedger(database), Activity(database)
    if ledger.was_served(actor.session, path):
        ledger.record_whole_read(actor.session, path)
        return ""
    size = os.path.getsize(path) if language_of(path) and os.path.isfile(path) else 0
    if size < LARGE_FILE_BYTES or _HINT in already_said(activity, actor):
        return ""
    checkout = find_checkout(os.path.dirname(path))
    if checkout is None or "/node_modules/" in path or not first_time(activity, actor, _HINT):
        return ""
    return (
        f"Agent Brain: this file is about {size // CHARS_PER_TOKEN:,} tokens. Next time, "
        f"get_san(file_path={quote(checkout.relative(path))}) lists its definitions and their lines in about a fifth "
        "of that, and with symbol= gives one definition's source."
    )
