"""Adding another store's projects and events to this one."""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from agentbrain.base.checkout import MARKER
from agentbrain.memory.traces import erase_traces
from agentbrain.store import identity
from agentbrain.store.database import Database
from agentbrain.store.events import TOMBSTONE, Event
from agentbrain.store.identity import Known
from agentbrain.store.log import erases
from agentbrain.store.workspace import Workspace


class StoredProject(NamedTuple):
    id: str
    name: str
    linked: list[str]
    aliases: list[str]
    checkouts: list[Known]


def stored_projects(database: Database) -> list[StoredProject]:
    linked = "SELECT id FROM projects WHERE family = ? AND id != ? ORDER BY id"
    aliases = "SELECT alias FROM project_aliases WHERE project = ? ORDER BY alias"
    checkouts = "SELECT * FROM checkouts WHERE project = ? ORDER BY folder"
    return [
        StoredProject(
            *(id, name, database.column(linked, (family, id)), database.column(aliases, (id,))),
            checkouts=list(map(Known._make, database.rows(checkouts, (id,)))),
        )
        for id, name, family in database.rows("SELECT id, name, family FROM projects ORDER BY id")
    ]


def add_projects(database: Database, projects: Sequence[StoredProject]) -> None:
    """Links and splits between projects that are both here already stay as they are."""
    with database.transaction():
        known = set(database.column("SELECT id FROM projects"))
        ours = list(map(Known._make, database.rows("SELECT * FROM checkouts")))
        for project in projects:
            identity.add_project(database, project.id, project.name)
            aliases = [(project.id, alias) for alias in project.aliases]
            database.run_many("INSERT OR IGNORE INTO project_aliases VALUES (?, ?)", aliases)
        every = known | {project.id for project in projects}
        for project in projects:
            for other in every.intersection(project.linked) - (known if project.id in known else set()):
                identity.link(database, project.id, other)
        theirs = [checkout for project in projects for checkout in project.checkouts]
        for checkout in ours:
            if (match := _counterpart(checkout, theirs)) and match.project not in known:
                _join(database, checkout.project, match.project, may_drop=every - {each.id for each in projects})
        # With no stamp, git is asked whether the folder still holds that repository.
        rows = [checkout._replace(stamp="") for checkout in theirs]
        database.run_many("INSERT OR IGNORE INTO checkouts VALUES (?, ?, ?, ?, ?, ?)", rows)


def add_events(workspace: Workspace, events: Iterable[Event]) -> list[Event]:
    """Returns the new ones. If any of them `erases`, the caller is to wipe the log after the commit."""
    log, new = workspace.log, []
    with workspace.database.transaction():
        for are_tombstones, run in groupby(events, erases):
            if not are_tombstones:
                new += log.merge(run)
                continue
            for tombstone in run:
                if not log.has(tombstone.stream, TOMBSTONE) and (earlier := log.read(tombstone.stream)):
                    erase_traces(workspace, earlier)
                new += log.merge([tombstone])
    return new


def _counterpart(ours: Known, theirs: Sequence[Known]) -> Known | None:
    """The same folder with the same history, or else a clone."""
    for other in theirs:
        roots = {ours.root_commit, other.root_commit} - {""}
        if other.folder == ours.folder and (len(roots) < 2 or ours.remote == other.remote != ""):
            return other
    return next((other for other in theirs if identity.comes_from(ours, other)), None)


def _join(database: Database, ours: str, theirs: str, may_drop: set[str]) -> None:
    """An id that was minted here and never used, as by the very command that imports, gives way to theirs."""
    sql = """SELECT EXISTS (SELECT 1 FROM events WHERE project = ?1)
             OR EXISTS (SELECT 1 FROM sync_channels WHERE project = ?1)
             OR EXISTS (SELECT 1 FROM checkouts WHERE project = ?1 AND declared != '')"""
    folders = database.column("SELECT folder FROM checkouts WHERE project = ?", (ours,))
    is_used = database.value(sql, (ours,)) or any(os.path.exists(os.path.join(folder, MARKER)) for folder in folders)
    identity.link(database, ours, theirs)
    if ours in may_drop and not is_used:
        database.run("UPDATE checkouts SET project = ? WHERE project = ?", (theirs, ours))
        database.run("DELETE FROM projects WHERE id = ?", (ours,))
