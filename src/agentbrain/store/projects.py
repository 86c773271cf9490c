"""Which project a call is about, and the user's corrections to that."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agentbrain.base.checkout import Checkout, find_checkout
from agentbrain.base.errors import BrainError, NotFoundError, UsageError
from agentbrain.base.ids import content_id, new_id
from agentbrain.base.intake import clean, one_of
from agentbrain.base.marker import mark
from agentbrain.base.redaction import project_patterns
from agentbrain.base.wording import word
from agentbrain.store import identity
from agentbrain.store.directory import GLOBAL

if TYPE_CHECKING:
    from agentbrain.store.workspace import Workspace


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    folders: list[str]
    linked: list[str]
    """The ids of the projects that count as one with this."""


class Projects:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._database = workspace.database

    def current(self) -> Project | None:
        """The project of the working folder, or None outside any."""
        project = self._current_id()
        return self._describe(project) if project else None

    def all(self) -> list[Project]:
        return [self._describe(project) for project in self._database.column("SELECT id FROM projects ORDER BY name")]

    def link(self, other: str) -> Project:
        """Make the current project and another, given by name, id or path, count as one."""
        project, target = self._identify(self._checkout()), self.lookup(other)
        # A name that both share means the other one.
        namesakes = set(self._workspace.directory.called(other)) - set(self._workspace.directory.family(project))
        if target == project and len(namesakes) == 1:
            target = namesakes.pop()
        if not target:
            raise NotFoundError(f"No project is known as {word(other)}. `agentbrain project` lists them.")
        identity.link(self._database, project, target)
        return self._describe(project)

    def split(self) -> Project:
        """Undo this project's links. A checkout that was taken for a clone of another starts afresh."""
        checkout = self._checkout()
        project = self._identify(checkout)
        folders = self._workspace.directory.folders(project)
        with self._database.transaction():
            if any(folder != checkout.main and os.path.exists(folder) for folder in folders):
                project = new_id("prj")
                identity.add_project(self._database, project, os.path.basename(checkout.main))
                self._database.run("UPDATE checkouts SET project = ? WHERE folder = ?", (project, checkout.main))
                if checkout.connected_project():
                    mark(checkout, project)
            self._database.run("UPDATE projects SET family = ? WHERE id = ?", (new_id("fam"), project))
        return self._describe(project)

    def mark_connected(self, checkout: Checkout) -> None:
        """Leave the mark that turns the edit gate on. A project known only by this one's name joins it."""
        project = self._identify(checkout)
        mark(checkout, project)
        directory = self._workspace.directory
        namesake = _id_for_name(directory.name(project))
        if directory.name(namesake) and directory.family(namesake) == [namesake]:
            identity.link(self._database, namesake, project)
            self._workspace.notify(
                f"Memories filed under the name {word(directory.name(project))} now belong to this project. "
                "`agentbrain project split` undoes that."
            )

    def lookup(self, repo: str) -> str:
        """The id of the project with this name, id or path, or nothing."""
        directory, current = self._workspace.directory, self._current_id()
        repo = clean(repo)
        if repo in (".", "..") or repo.startswith(("./", "../")):
            repo = os.path.join(self._workspace.folder, repo)
        if checkout := directory.checkout_called(repo):
            return self._identify(checkout)
        here = self._workspace.checkout
        own_names = {os.path.basename(folder).casefold() for folder in here[:2]} if here else set()
        known = directory.called(repo)
        if repo.casefold() in own_names or set(known) & set(directory.family(current)):
            return current
        if len({min(directory.family(project)) for project in known}) > 1:
            raise UsageError(f"Several projects are called {word(repo)}. Give a path or an id: {', '.join(known)}.")
        return next(iter(known), "")

    def for_reading(self, repo: str = "") -> str:
        """The project that a `repo` argument means. An unknown one means the current project, and we say so."""
        if repo.strip() and (project := self.lookup(repo)):
            return project
        current = self._current_id()
        if repo.strip():
            meant = word(self._workspace.directory.name(current)) if current else "every project"
            self._workspace.notify(f"No project is known as {word(clean(repo))}, so this is about {meant}.")
        return current

    def for_writing(self, repo: str = "", scope: str = "project") -> str:
        """As `for_reading`, but outside a project an unknown name, or else the folder's, gets one of its own."""
        if one_of(scope, ("project", "global"), "scope") == "global":
            return GLOBAL
        if self._workspace.checkout:
            return self.for_reading(repo)
        return self.for_name(repo.strip() or os.path.basename(self._workspace.folder) or "default")

    def for_name(self, name: str) -> str:
        """The project with this name or path, made if there is none."""
        if not (project := self.lookup(name)):
            project = _id_for_name(name)
            identity.add_project(self._database, project, name)
        return project

    def scope(self, repo: str = "") -> list[str]:
        return self._workspace.directory.visible(self.for_reading(repo))

    def checkout_of(self, project: str) -> Checkout | None:
        """Where a project's files are, preferring the working folder."""
        directory, here = self._workspace.directory, self._workspace.checkout
        folders = [folder for member in directory.family(project) for folder in directory.folders(member)]
        if project == GLOBAL or (here and here.main in folders):
            return here
        return next(map(find_checkout, filter(os.path.isdir, folders)), None)

    def redact_patterns(self, project: str) -> list[re.Pattern[str]]:
        checkout = self.checkout_of(project)
        return project_patterns(checkout) if checkout else []

    def _redacted(self, name: str) -> str:
        """For a name that is about to be put in lower case, where the project's patterns would miss a secret."""
        return name and clean(name, "name", self.redact_patterns(GLOBAL))

    def _current_id(self) -> str:
        checkout = self._workspace.checkout
        return self._identify(checkout) if checkout else GLOBAL

    def _identify(self, checkout: Checkout) -> str:
        return identity.identify(self._database, checkout)

    def _checkout(self) -> Checkout:
        if checkout := self._workspace.checkout:
            return checkout
        raise BrainError(f"{self._workspace.folder} is in no project. Run this in a repository or a connected folder.")

    def _describe(self, project: str) -> Project:
        directory = self._workspace.directory
        linked = [other for other in directory.family(project) if other != project]
        return Project(project, directory.name(project), directory.folders(project), linked)


def _id_for_name(name: str) -> str:
    return content_id("prj", clean(name, "name").casefold())
