"""Recognising a checkout as a project that is already known, or minting an id for it.

Its aliases, in order: the mark that `connect` left, its folder, the id in `project.json`, and its history.
"""

import os
import re
from typing import NamedTuple

from agentbrain.base import git
from agentbrain.base.checkout import Checkout
from agentbrain.base.errors import BrainError
from agentbrain.base.ids import new_id
from agentbrain.base.intake import clean
from agentbrain.base.marker import mark
from agentbrain.store.database import Database


class Known(NamedTuple):
    folder: str
    project: str
    root_commit: str
    remote: str
    declared: str
    stamp: str


def identify(database: Database, checkout: Checkout) -> str:
    """The id of a checkout's project. Git is asked only if the repository changed since the last time."""
    marked, declared = checkout.connected_project(), _declared_id(checkout)
    # The main working tree's stamp, so that worktrees do not keep outdating each other's.
    stamp = checkout._replace(git_dir=checkout.common_dir).stamp()
    before = _at(database, checkout.main)
    if before and (before.stamp, before.declared, before.project) == (stamp, declared, marked or before.project):
        return before.project
    root_commit, remote, same_history = _history(checkout, before)
    with database.transaction():
        latest = _at(database, checkout.main)
        known = latest if same_history or latest != before else None
        if known and marked not in ("", known.project):
            known = None
        seen = Known(checkout.main, "", root_commit, remote, declared, stamp)
        if marked and not declared and _has_parted_from_its_original(database, seen, marked):
            marked = new_id("prj")
            mark(checkout, marked)
        project = marked or (known and known.project) or declared or _relative(database, seen) or new_id("prj")
        name = os.path.basename(checkout.main).removesuffix(".git")
        add_project(database, project, name)
        if declared not in ("", project, known and known.declared):
            add_project(database, declared, name)
            link(database, project, declared)
        database.run("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?, ?, ?)", seen._replace(project=project))
    return project


def add_project(database: Database, project: str, name: str) -> None:
    database.run("INSERT OR IGNORE INTO projects VALUES (?, ?, ?)", (project, clean(name, "name"), project))


def link(database: Database, project: str, other: str) -> None:
    sql = """UPDATE projects SET family = (SELECT family FROM projects WHERE id = :other)
             WHERE family = (SELECT family FROM projects WHERE id = :project)"""
    database.run(sql, {"project": project, "other": other})


def _at(database: Database, folder: str) -> Known | None:
    return next((Known(*row) for row in database.rows("SELECT * FROM checkouts WHERE folder = ?", (folder,))), None)


def _declared_id(checkout: Checkout) -> str:
    try:
        declared = checkout.project_file().get("id")
    except BrainError:
        # Warnings must go on. Any write reports the broken file, and so does `doctor`.
        return ""
    return declared if isinstance(declared, str) and re.fullmatch(r"[\w-]{8,64}", declared) else ""


def _history(checkout: Checkout, before: Known | None) -> tuple[str, str, bool]:
    """The root commit, the remote, and whether this is still the repository that was in this folder."""
    unchanged = (before.root_commit, before.remote, True) if before else ("", "", True)
    if not checkout.git_dir:
        return unchanged
    try:
        remote = git.remote(checkout.root)
        if before and before.root_commit and git.has_commit(checkout.root, before.root_commit):
            return before.root_commit, remote, True
        same = not before or not (before.root_commit or before.remote) or bool(remote and remote == before.remote)
        return git.root_commit(checkout.root), remote, same
    except git.GitError:
        return unchanged


def _has_parted_from_its_original(database: Database, seen: Known, project: str) -> bool:
    """A folder copied as a template brings the mark along, and then gets a history of its own."""
    rows = database.rows("SELECT * FROM checkouts WHERE project = ? AND folder != ?", (project, seen.folder))
    others = [other for other in map(Known._make, rows) if os.path.exists(other.folder)]
    return bool(others and seen.root_commit) and all(
        other.root_commit not in ("", seen.root_commit) and not other.remote == seen.remote != "" for other in others
    )


def _relative(database: Database, seen: Known) -> str:
    """The project of a checkout that this one is a clone of, or was renamed from."""
    others = map(Known._make, database.rows("SELECT * FROM checkouts WHERE folder != ?", (seen.folder,)))
    return next((other.project for other in others if comes_from(seen, other)), "")


def comes_from(seen: Known, other: Known) -> bool:
    same_root = seen.root_commit == other.root_commit != ""
    roots_agree = same_root or "" in (seen.root_commit, other.root_commit)
    cloned = seen.remote == other.remote != "" or seen.remote == other.folder or other.remote == seen.folder
    # Without a remote, a shared root commit may be only a shared template, unless the other folder is gone.
    renamed = same_root and seen.remote == other.remote and not os.path.exists(other.folder)
    return (cloned and roots_agree) or renamed
