"""The results that wait for a person, and their verdict on the one that they were shown."""

import json

from agentbrain.base.errors import BrainError
from agentbrain.guard.review_queue import is_sealed
from agentbrain.store.directory import IN_SCOPE
from agentbrain.tasks.parts import TaskParts
from agentbrain.tasks.records import DONE, REVIEW, Task
from agentbrain.tasks.review.reviews import Review, Standing
from agentbrain.tasks.task_sessions import PRINT


class ResultChanged(BrainError):
    def __init__(self, review: Review) -> None:
        super().__init__("The result changed after it was shown, so nothing was decided. Look at it again.")
        self.review = review


class Desk:
    def __init__(self, parts: TaskParts) -> None:
        self._parts = parts
        self._database = parts.workspace.database
        self._reviews = parts.review.reviews

    def in_review(self) -> dict[str, str]:
        """By task, a mark that changes when its result does or its checks end. It starts no git."""
        sql = f"SELECT task, result || ' ' || checked FROM open_reviews WHERE {IN_SCOPE}"
        return dict(self._database.rows(sql, {"scope": json.dumps(self._parts.reader.family())}))

    def is_worked_on(self, task: str) -> bool:
        """An agent that was launched for one turn may hand its task in before it has finished."""
        live = self._parts.sessions.live()
        return any(each.task_id == task and each.mode == PRINT and not each.is_reviewer for each in live)

    def call_in(self, task: str) -> Standing:
        """With no reviewers, a finished task is done though nothing is checked or merged. This puts it in review."""
        found = self._parts.reader.get(task)
        if is_unmerged(found) and self._parts.reader.caller().is_user:
            self._parts.tasks.update(found.id, status=REVIEW)
        return self._reviews.get(found.id)

    def judge(self, shown: Review, verdict: str, notes: str = "") -> Standing:
        """Checks that are due run in the background."""
        now = self._reviews.get(shown.task_id)
        if now.open is None:
            raise BrainError(f"{shown.task_id} is no longer in review: it is {now.task.status}.")
        if now.open.tree != shown.tree:
            raise ResultChanged(now.open)
        return self._reviews.vote(shown.task_id, verdict, notes=notes, wait=False)

    def hides_transcripts(self) -> bool:
        """From an agent, while a reviewer's words could give a sealed vote away."""
        voters = self._database.column("SELECT value FROM open_reviews, json_each(sealed)")
        return any(is_sealed(self._database, self._parts.workspace.actor, session) for session in voters)


def is_unmerged(task: Task) -> bool:
    return task.status == DONE and task.worktree is not None and task.merged is None
