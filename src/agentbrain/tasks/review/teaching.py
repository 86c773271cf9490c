"""What a verdict leaves in the memory: outcomes for the task's decisions, a lesson, and evidence on hypotheses."""

import re
from collections.abc import Iterator
from contextlib import suppress

from agentbrain.base.actor import Actor
from agentbrain.base.budget import clip, clip_line
from agentbrain.base.errors import NotFoundError
from agentbrain.base.intake import clean
from agentbrain.memory.decisions import Decisions
from agentbrain.memory.event_types import LEARNED
from agentbrain.memory.experiments import Experiments, Subject
from agentbrain.memory.records import PENDING, Decision, Failure, Lesson
from agentbrain.memory.streams import stream_for
from agentbrain.search.terms import terms, wording
from agentbrain.store.workspace import Workspace
from agentbrain.tasks.records import Task
from agentbrain.tasks.review.records import APPROVED, ClosedReview
from agentbrain.tasks.review.results import CHECKER

_OBJECTIVE_CHARS = 200
_NOTES_CHARS = 600
_NAMED = re.compile(r"\b(?:hyp|fact)_[0-9a-f_]{12,}")


class Teaching:
    def __init__(self, workspace: Workspace, decisions: Decisions, experiments: Experiments) -> None:
        self._workspace = workspace
        self._decisions = decisions
        self._experiments = experiments

    def learn_from(self, task: Task, review: ClosedReview) -> None:
        """Within the transaction that closes the review, so that it happens once or not at all."""
        # One party for all of a task's reviews, so that an approval can lift what a send-back rejected.
        judge = Actor("user") if review.override else Actor("agent", "review", task.id, name=review.reviewer)
        with self._workspace.acting_as(judge):
            self._judge_decisions(task, review)
            if review.verdict != APPROVED:
                self._leave_lesson(task, review)
        with self._workspace.acting_as(CHECKER):
            self._test_hypotheses(task, review)

    def _judge_decisions(self, task: Task, review: ClosedReview) -> None:
        decisions = list(map(self._decisions.get, task.decision_ids))
        by = "user" if review.override else review.reviewer
        for decision in decisions:
            if review.verdict != APPROVED and decision.outcome == PENDING:
                reason = f"{_sent_back(task)}{review.notes}"
                self._decisions.log_outcome(decision.id, "rejected", outcome_by=by, reason=reason)
            elif review.verdict == APPROVED and (
                decision.outcome == PENDING or _was_bystander(decision, task, decisions)
            ):
                self._decisions.log_outcome(decision.id, "accepted", outcome_by=by, reason=f"{task.id} was approved.")

    def _leave_lesson(self, task: Task, review: ClosedReview) -> None:
        objective = clip_line(task.objective, _OBJECTIVE_CHARS)
        notes = (review.notes or "").splitlines()
        insight = f"{objective.rstrip('.')}: sent back in review. {clip('; '.join(notes), _NOTES_CHARS, '…')}"
        evidence = " ".join([_review_of(task), *(flag.text for flag in review.flags if flag.agent == review.worker)])
        stream, project = stream_for(
            self._workspace, "learn", task.project, "failure", wording(clean(insight, "insight"))
        )
        body = {"type": "failure", "insight": insight, "evidence": evidence, "domain": "", "applies_when": [objective]}
        self._workspace.log.append(stream, LEARNED, project, self._workspace.actor.called(""), body)

    def _test_hypotheses(self, task: Task, review: ClosedReview) -> None:
        if not review.checks:
            return
        failed = [check.command for check in review.checks if not check.ok]
        shown = f"{'; '.join(failed)} failed" if failed else "its checks passed"
        content = {
            "result": "fail" if failed else "pass",
            "evidence": f"In {task.id}, {shown} on tree {review.tree[:10]}.",
        }
        for subject in {subject.name: subject for subject in self._named_by(task)}.values():
            self._experiments.record(subject, content, unit=task.id)

    def _named_by(self, task: Task) -> Iterator[Subject]:
        texts = " ".join([task.objective, *task.decisions])
        for name in filter(None, [task.hypothesis, *_NAMED.findall(texts)]):
            with suppress(NotFoundError):
                if not (subject := self._experiments.subject(name)).untestable:
                    yield subject


def is_from_review(memory: Failure, task: Task) -> bool:
    """Whether it is a lesson that a send-back of this task left."""
    return isinstance(memory, Lesson) and (memory.evidence or "").startswith(_review_of(task))


def _review_of(task: Task) -> str:
    return f"The review of {task.id}."


def _sent_back(task: Task) -> str:
    return f"{task.id} was sent back: "


def _was_bystander(decision: Decision, task: Task, decisions: list[Decision]) -> bool:
    """A send-back rejects every decision so far. Approval clears each, unless the notes were about that one."""
    reason = decision.outcome_reason or ""
    if decision.outcome != "rejected" or not reason.startswith(_sent_back(task)):
        return False
    shared = (set(terms(decision.action)) & set(terms(reason.removeprefix(_sent_back(task))))) - set(
        terms(task.objective)
    )
    is_replaced = any(other.timestamp > (decision.outcome_timestamp or "") for other in decisions)
    return len(shared) < (1 if is_replaced else 2)
