"""The tools for tasks."""

from agentbrain.brain import Brain
from agentbrain.mcp.tool import Texts, Tool


def agentbrain_brief(brain: Brain, task_id: str = "") -> str:
    """The current task."""
    return brain.briefs.brief(task_id)


def agentbrain_update(
    brain: Brain,
    task_id: str = "",
    done: Texts = (),
    drop: Texts = (),
    todo: Texts = (),
    decisions: Texts = (),
    failures: Texts = (),
    fixed: Texts = (),
    blockers: Texts = (),
    unblock: Texts = (),
    next: str = "",
    status: str = "",
) -> str:
    """Record progress."""
    items = {"done": done, "drop": drop, "todo": todo, "blockers": blockers, "unblock": unblock}
    task = brain.tasks.update(
        task_id,
        **items,
        decisions=decisions,
        failures=failures,
        fixed=fixed,
        next=next,
        status=status,
        agent="",
        session="",
    )
    return f"{task.id} is {task.status}."


TOOLS = (Tool(agentbrain_brief, "tasks", core=True), Tool(agentbrain_update, "tasks", core=True, writes=True))
