"""What follows when an agent reads a whole file."""

import os

from agentbrain.base.actor import Actor
from agentbrain.base.checkout import find_checkout
from agentbrain.code.languages import language_of
from agentbrain.guard.said import already_said, first_time
from agentbrain.store.activity import Activity
from agentbrain.store.database import Database
from agentbrain.store.savings import CHARS_PER_TOKEN, SavingsLedger

LARGE_FILE_BYTES = 10_000

_HINT = "get_san hint"
# A hook cannot ask git what it ignores, and get_san serves none of that.
_USUALLY_IGNORED = frozenset(("node_modules", "site-packages", "dist", "build", "target"))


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
    if (
        not checkout
        or _USUALLY_IGNORED & set(checkout.relative(path).split("/"))
        or not first_time(activity, actor, _HINT)
    ):
        return ""
    return (
        f"Agent Brain: this file is about {size // CHARS_PER_TOKEN:,} tokens. For the project's other large files, "
        "get_san(file_path) lists the definitions and their lines in about a fifth of that, "
        "and symbol= gives one's source."
    )
