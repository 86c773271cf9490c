"""The commands, grouped by job."""

from typing import Annotated, Any

import typer

from agentbrain.base.errors import UsageError
from agentbrain.cli import (
    attach,
    audit,
    backup,
    brains,
    code,
    continuity,
    control_room,
    decisions,
    delegation,
    demo,
    facts,
    git_hooks,
    lessons,
    memories,
    messages,
    notes,
    projects,
    promote,
    review,
    routing,
    running,
    sessions,
    setup,
    sync,
    task_records,
    tasks,
    team,
    team_setup,
    terminal,
    upkeep,
    vault,
    worktrees,
)
from agentbrain.cli.common import Db, choose_store
from agentbrain.sessions.waking import SYNC_COMMAND

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")

_GROUPS: dict[str, list[Any]] = {
    "Set up": [setup.connect, setup.disconnect, setup.rules, setup.doctor, setup.config, setup.model, upkeep.import_],
    "Decide": [decisions.pre_check, decisions.log_decision, decisions.log_outcome, decisions.log_feedback],
    "Learn": [lessons.learn, lessons.verdict, lessons.hypotheses, facts.store_memory, facts.list_memory],
    "Route": [routing.route_task, routing.why, lessons.start_brief],
    "Look up": [
        *(memories.recall, decisions.query_decisions, decisions.get_decision, decisions.decisions_for),
        *(team.get_patterns, team.agent_scorecard, team.team_dashboard, memories.stats),
    ],
    "Sessions": [audit.ctx_audit],
    "Read code": [code.code_impact, code.san_index, code.validate_san, code.savings],
    "Correct": [
        memories.stale,
        memories.confirm,
        memories.correct,
        memories.mute,
        memories.forget,
        facts.delete_memory,
    ],
    "Keep": [backup.backup, backup.restore, backup.dump],
    "Run": [upkeep.mcp, upkeep.work, upkeep.rebuild],
}
_ON_THE_SHARED_STORE = (
    "connect",
    "disconnect",
    "rules",
    "doctor",
    "diagnose",
    "validate",
    "model",
    "team",
    "on",
    "off",
    "demo",
)

for _panel, _commands in _GROUPS.items():
    for _command in _commands:
        app.command(_command.__name__.strip("_").replace("_", "-"), rich_help_panel=_panel)(_command)
for _alias in ("diagnose", "validate"):
    app.command(_alias, hidden=True)(setup.doctor)
app.command(SYNC_COMMAND, hidden=True)(upkeep.work_on_sync)
app.add_typer(team_setup.app, name="team", rich_help_panel="Set up")
app.command(context_settings=brains.TAKES_ANY_WORDS, rich_help_panel="Sessions")(brains.brain)
app.add_typer(tasks.app, name="task", rich_help_panel="Tasks")
for _module in (continuity, task_records, worktrees, review, running, attach, delegation, messages, git_hooks, notes):
    _module.add_to(app)
for _module in (control_room, terminal, vault, demo):
    _module.add_to(app)
app.add_typer(promote.app, name="promote", rich_help_panel="Learn")
app.add_typer(code.san, name="san", rich_help_panel="Read code")
app.add_typer(sessions.app, name="sessions", rich_help_panel="Sessions")
app.add_typer(sync.app, name="sync", rich_help_panel="Share")
app.add_typer(projects.app, name="project", rich_help_panel="Correct")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # Slow to import.

        print(f"agentbrain {version('agentbrain')}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    db: Db = None,
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Local memory for AI coding agents: an approach rejected once warns every later agent."""
    if db is not None and context.invoked_subcommand in _ON_THE_SHARED_STORE:
        raise UsageError(f"{context.invoked_subcommand} is about the shared store, which hooks use. Leave out --db.")
    choose_store(db)
