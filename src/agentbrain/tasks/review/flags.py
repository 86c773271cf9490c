"""Claims that the evidence contradicts."""

import os
from collections.abc import Iterator, Sequence

from agentbrain.base import clock, git
from agentbrain.base.wording import listed, quote
from agentbrain.tasks.review import records
from agentbrain.tasks.review.claim_reading import files_named, is_false_pass
from agentbrain.tasks.review.records import Flag, Result
from agentbrain.tasks.review.weakened_tests import weakened_tests


def flags_on_work(folder: str, result: Result, sent_back_tree: str, last_word: str) -> Iterator[Flag]:
    def flag(kind: str, text: str) -> Flag:
        return Flag(result.worker, kind, text, result.requested_at)

    if result.tree and not result.changed_files:
        yield flag(records.NO_CHANGE, "It was handed in as done, but no file has changed.")
    elif result.tree and result.tree == sent_back_tree:
        yield flag(records.NO_CHANGE, "It was handed in again, but no file has changed since it was sent back.")
    names = [name for claim in result.claims for name in files_named(claim, is_request=claim == last_word)]
    if missing := _missing(folder, result, names):
        yield flag(records.HALLUCINATION, f"It names files that do not exist: {listed(missing)}.")
    for text in weakened_tests(folder, result.base, result.tree, result.changed_files):
        yield flag(records.WEAKENED_TESTS, text)


def flags_on_notes(folder: str, result: Result, reviewer: str, notes: str) -> Iterator[Flag]:
    if missing := _missing(folder, result, files_named(notes, is_request=True)):
        text = f"Its review names files that do not exist: {listed(missing)}."
        yield Flag(reviewer, records.HALLUCINATION, text, clock.iso(clock.now()))


def false_claims(result: Result) -> list[Flag]:
    """One flag, however often it was said. What fails only after the base was merged in is no false claim."""
    receipt = result.receipt
    if receipt is None or receipt.tree != result.work_tree:
        return []
    failed = listed([check.command for check in receipt.checks if not check.ok], 3)
    texts = [
        f"It claimed {quote(claim, 160)}, but {failed} failed."
        for claim in result.claims
        if is_false_pass(claim, receipt.checks)
    ]
    return [Flag(result.worker, records.FALSE_CLAIM, text, receipt.at) for text in texts[:1]]


def _missing(folder: str, result: Result, names: Sequence[str]) -> list[str]:
    """The end of a path will do, and so will a file that the change deleted or that git ignores."""
    unseen = [name for name in dict.fromkeys(names) if not os.path.lexists(os.path.join(folder, name))]
    if not (unseen and result.tree):
        return []
    known = "".join(f"/{path}\n" for path in (*git.files_in(folder, result.tree), *result.changed_files)).casefold()
    return [name for name in unseen if f"/{name}\n".casefold() not in known]
