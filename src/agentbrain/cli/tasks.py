"""The `task` commands."""

from typing import Annotated

import typer

from agentbrain.base.camel import camel_json
from agentbrain.cli.common import Json, open_brain, show

app = typer.Typer(help="Create, choose and update tasks.", no_args_is_help=True)

Items = Annotated[list[str] | None, typer.Option(help="Repeatable.")]


@app.command()
def create(objective: str, worktree: bool | None = None, as_json: Json = False) -> None:
    with open_brain() as brain:
        task = brain.tasks.create(objective, worktree=worktree)
        show(camel_json(task), [f"Created {task.id}."], as_json)


@app.command()
def update(
    task: str = "", done: Items = None, todo: Items = None, next: str = "", status: str = "", as_json: Json = False
) -> None:
    with open_brain() as brain:
        updated = brain.tasks.update(task, done=done or (), todo=todo or (), next=next, status=status)
        show(camel_json(updated), [f"{updated.id} is {updated.status}."], as_json)
