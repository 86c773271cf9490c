"""Commands that launch and stop agents."""

import json
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from agentbrain.base.actor import Actor
from agentbrain.base.errors import UsageError
from agentbrain.base.keeper import DETACHED_RUN
from agentbrain.base.wording import word
from agentbrain.brain import Brain
from agentbrain.cli.common import TaskId, open_brain
from agentbrain.clients import agent_id
from agentbrain.runner.agents import LAUNCHABLE
from agentbrain.runner.launch import RunOptions
from agentbrain.runner.runs import Run
from agentbrain.tasks.records import DONE, REVIEW
from agentbrain.tasks.task_sessions import EDITOR, FINISHED, HEADLESS, INTERACTIVE, PRINT, USAGE_LIMIT, Session

_USUAL = RunOptions()
_COMMAND = "agentbrain.command"


class _TakesCommand(TyperCommand):
    """The parser forgets where `--` stood."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        if args[at:] == ["--"]:
            raise UsageError("Give the agent's command after --.")
        ctx.meta[_COMMAND] = args[at + 1 :]
        return super().parse_args(ctx, args[:at])


def run(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="[AGENT]", help=f"One of {', '.join(LAUNCHABLE)}.")] = "",
    task: TaskId = "",
    agent: Annotated[str, typer.Option(metavar="ID", help="What to call the agent whose command follows --.")] = "",
    print_: Annotated[bool, typer.Option("--print", help="No window: use the agent's own unattended mode.")] = False,
    headless: Annotated[bool, typer.Option("--headless", help="No window: over ACP, in a worktree.")] = False,
    here: Annotated[bool, typer.Option("--here", help="For vscode: use the window that is open.")] = False,
    detach: Annotated[bool, typer.Option("--detach", help="Leave it running in the background.")] = False,
    timeout: Annotated[float | None, typer.Option(metavar="MIN", help="Hand off after this many minutes.")] = None,
    linger: Annotated[float, typer.Option(metavar="MIN", help="With --headless: wait this long for messages.")] = 0,
    max_turns: Annotated[int, typer.Option(metavar="N", help="With --headless: the most turns.")] = _USUAL.max_turns,
    allow: Annotated[
        str, typer.Option(metavar="KINDS", help="The kinds of tool to permit. Add execute for shell commands.")
    ] = ",".join(_USUAL.allow),
    failover: Annotated[bool, typer.Option("--failover", help="At a usage limit, go on with another agent.")] = False,
) -> None:
    """Start an agent on a task with its brief, and hand the task off when the agent ends.

    Any other agent: `run [TASK] --agent ID -- COMMAND…`, where {prompt} and {prompt_file} stand for the brief.
    """
    command = context.meta[_COMMAND]
    if print_ and headless:
        raise UsageError("--print and --headless are two ways to run an agent. Choose one.")
    if agent and task:
        raise UsageError("With --agent, the only argument is the task. Put the agent's command after --.")
    if not agent and (not name or (command and agent_id(name) not in LAUNCHABLE)):
        raise UsageError("Name the agent: `run AGENT [TASK]`, or `run [TASK] --agent ID -- COMMAND`.")
    agent, task = (agent, name) if agent else (name, task)
    options = RunOptions(
        mode=PRINT if print_ else HEADLESS if headless else INTERACTIVE,
        command=command,
        here=here,
        allow=allow.replace(",", " ").split(),
        max_turns=max_turns,
        timeout=timeout,
        linger=linger,
        failover=failover,
    )
    with open_brain() as brain:
        if detach:
            print(_started(brain.runs.start(agent, task, options=options)))
            return
        result = brain.runs.run(agent, task, options=options, show=show_line)
    report(result)


def stop(session: Annotated[str, typer.Argument(help="A session's id, or its start.")]) -> None:
    """Stop an agent's session. Its task is handed off."""
    with open_brain() as brain:
        had_ended = brain._parts.sessions.get(session).ended_at
        ended = brain.runs.stop(session)
        state = "had already ended" if had_ended else "has been stopped"
        print(f"{word(ended.agent_id)}'s session {ended.session_id} {state}.")
        if task := brain._parts.reader.load(ended.task_id):
            print(f"{task.id} is now: {task.status}.")


def run_detached() -> None:
    """The process of a detached run. Its starter reads until the outputs close."""

    def begun(session: Session) -> None:
        print(session.session_id, flush=True)
        with open(os.devnull, "wb") as nowhere:
            for output in (sys.stdout, sys.stderr):
                os.dup2(nowhere.fileno(), output.fileno())

    asked = json.load(sys.stdin)
    with Brain(asked["folder"], home=asked["home"], db=asked["db"], actor=Actor(**asked["actor"])) as brain:
        brain.runs._run(asked["agent"], asked["task"], RunOptions(**asked["options"]), lambda *_: None, begun)


def show_line(kind: str, text: str) -> None:
    print(text if kind in ("reply", "note") else f"[{kind}] {text}", flush=True)


def _started(session: Session) -> str:
    id = session.session_id
    watch = "" if session.mode == EDITOR else f"`agentbrain attach {id}` shows it, and "
    return f"{word(session.agent_id)} is working on {session.task_id}. {watch}`agentbrain stop {id}` ends its session."


def report(result: Run) -> None:
    """Exits with 1 unless the agent ended normally."""
    task, last = result.task, result.sessions[-1]
    if not last.ended_at:
        print(_started(last))
        return
    resets = f" The limit resets at {last.resets_at}." if last.resets_at else ""
    if task.status == REVIEW:
        then = f"{task.id} is in review. See `agentbrain review {task.id}`."
    elif task.status == DONE:
        merge = f" Merge it with `agentbrain worktree merge {task.id}`." if task.worktree else ""
        then = f"{task.id} is done.{merge}"
    elif task.is_owned:
        then = f"Another session has {task.id} now. See `agentbrain status`."
    else:
        who = "AGENT" if last.ending == USAGE_LIMIT or last.agent_id not in LAUNCHABLE else last.agent_id
        then = f"{task.id} was handed off. Go on with `agentbrain run {who} {task.id}`, or ask `agentbrain route`."
    print(f"{last.stop_reason}{resets}", then, sep="\n", file=sys.stdout if last.ending == FINISHED else sys.stderr)
    if last.ending != FINISHED:
        raise typer.Exit(1)


def add_to(app: typer.Typer) -> None:
    app.command(cls=_TakesCommand, rich_help_panel="Agents")(run)
    app.command(rich_help_panel="Agents")(stop)
    app.command(DETACHED_RUN, hidden=True)(run_detached)
