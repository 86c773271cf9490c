"""The tool for reviewers."""

from agentbrain.base.errors import UsageError
from agentbrain.base.wording import STORED_DATA
from agentbrain.brain import Brain
from agentbrain.context import review_briefs, review_replies
from agentbrain.context.reply import reply
from agentbrain.mcp.tool import Tool


def agentbrain_review(brain: Brain, task_id: str = "", verdict: str = "", notes: str = "") -> str:
    """For reviewers. With task_id alone: a result's claims, checks, flags and diff. Then vote with verdict: approve,
    or changes with notes, one fix to a line."""
    if verdict.strip():
        if not task_id.strip():
            raise UsageError("A verdict needs the task_id that it is for.")
        now = brain.reviews.vote(task_id, verdict, notes=notes, wait=False)
        return reply(["Your vote is recorded.", *review_replies.standing(now)], [])
    if not task_id.strip():
        lines = list(map(review_replies.summary, brain.reviews.pending()))
        lines += review_replies.elsewhere(brain.reviews._elsewhere())
        return reply([f"In review {STORED_DATA}:", *lines] if lines else ["Nothing waits in review."], [])
    now = brain.reviews.get(task_id)
    return review_briefs.evidence(brain._parts, now.open) if now.open else reply(review_replies.standing(now), [])


TOOLS = (Tool(agentbrain_review, "tasks", core=True, writes=True),)
