"""Learning from git history: a reverted commit is a failed decision, unless it was applied again."""

import json
import re
from collections.abc import Sequence

from agentbrain.base import git
from agentbrain.base.actor import Actor
from agentbrain.base.checkout import Checkout
from agentbrain.base.git import Commit
from agentbrain.base.ids import content_id
from agentbrain.base.intake import MAX_ITEMS
from agentbrain.exchange import revert_messages as messages
from agentbrain.exchange.history import History, Undone
from agentbrain.memory.folding import DECIDED, JUDGED
from agentbrain.memory.reader import Reader
from agentbrain.memory.records import Decision
from agentbrain.store.workspace import Workspace

MAX_COMMITS = 20_000

_PLAIN_FOLDERS = ("src", "lib", "app", "apps", "pkg", "packages", "internal", "main", "source")


class Reverts:
    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        self._workspace = workspace
        self._reader = reader

    def learn(self) -> list[Decision]:
        """Read the current project's history, and return the failures that were new."""
        checkout = self._workspace.checkout
        return self._learn(checkout, since="") if checkout and checkout.git_dir else []

    def catch_up(self, *, at_most: int = MAX_COMMITS) -> None:
        """Read a connected project's new commits, unless they are too many. Git starts only if HEAD has moved."""
        checkout = self._workspace.checkout
        if not (checkout and checkout.git_dir and checkout.connected_project()):
            return
        read = self._workspace.database.meta
        stamp, since = json.loads(read(_cursor(checkout.root)) or read(_cursor(checkout.main)) or '["", ""]')
        if stamp == checkout.stamp():
            return
        try:
            if at_most >= MAX_COMMITS or git.count_commits(checkout.root, *_range("HEAD", since)) <= at_most:
                self._learn(checkout, since)
        except git.GitError as error:
            self._workspace.notify(f"New reverts were not read. {error}")

    def _learn(self, checkout: Checkout, since: str) -> list[Decision]:
        project = self._workspace.projects.for_reading()
        stamp, head = checkout.stamp(), git.head(checkout.root)
        commits = git.commits(checkout.root, *_range(head, since), limit=MAX_COMMITS) if head else []
        history = History(checkout.root, commits)
        family = self._workspace.directory.family(project)
        for decision in self._reader.decisions("origin = 'git' AND warns", family, "key", MAX_COMMITS):
            undone = Undone(decision.details["revert"], decision.action, tuple(decision.files))
            if again := history.applied_again(undone):
                self._lift(decision, again)
        learned = []
        for revert, original in history.reverts():
            ids = [content_id("dec", member, original.sha or original.subject) for member in (project, *family)]
            undone = Undone(revert.sha, original.subject, original.files[:MAX_ITEMS])
            is_new = not any(map(self._workspace.log.has, ids))
            if is_new and not history.applied_again(undone) and self._record(ids[0], project, revert, original):
                learned.append(self._reader.decision(ids[0]))
        self._workspace.database.set_meta(_cursor(checkout.root), json.dumps([stamp, head]))
        return learned

    def _record(self, id: str, project: str, revert: Commit, original: Commit) -> bool:
        body = {
            "area": _area(original),
            "action": original.subject,
            "reasoning": messages.prose(original.body),
            "files": original.files,
            "details": {"commit": original.sha, "revert": revert.sha},
        }
        reason = messages.stated_reason(revert.subject, revert.body) or f"Reverted in {revert.sha[:10]}"
        log = self._workspace.log
        with log.batch():
            if log.has(id):
                return False
            log.append(id, DECIDED, project, _actor(original), body, original.time)
            log.append(id, JUDGED, project, _actor(revert), {"outcome": "failed", "reason": reason}, revert.time)
        return True

    def _lift(self, decision: Decision, again: Commit) -> None:
        body = {"outcome": "revised", "reason": f"Applied again in {again.sha[:10]}"}
        with self._workspace.database.transaction():
            if body["reason"] not in (outcome.reason for outcome in self._reader.decision(decision.id).outcomes):
                self._workspace.log.append(decision.id, JUDGED, decision.project, _actor(again), body, again.time)


def _cursor(folder: str) -> str:
    return f"reverts read in {folder}"


def _range(head: str, since: str) -> Sequence[str]:
    return (head, f"^{since}") if since else (head,)


def _actor(commit: Commit) -> Actor:
    return Actor("git").called(commit.author)


def _area(commit: Commit) -> str:
    """The scope of a conventional commit, or else the first telling folder of its first file."""
    if scope := re.match(r"\w+\(([\w ./-]+)\)!?:", commit.subject):
        return scope[1]
    folders = commit.files[0].split("/")[:-1] if commit.files else []
    return next((folder for folder in folders if folder not in _PLAIN_FOLDERS), "")
