"""The projects that this store knows, and whose memories each one sees. It never starts git."""

import json
import os

from agentbrain.base.checkout import Checkout, find_checkout
from agentbrain.base.settings import Settings
from agentbrain.store.database import Database

GLOBAL = ""

IN_SCOPE = "project IN (SELECT value FROM json_each(:scope))"
"""An SQL condition. Bind `scope` to a JSON list of project ids."""

CURRENT = "starts <= :now AND ends > :now"
"""An SQL condition for what has come into force and has not expired."""


class Directory:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def project_at(self, checkout: Checkout) -> str:
        """The id of a checkout's project, or nothing if it has not been seen."""
        known = self._database.value("SELECT project FROM checkouts WHERE folder = ?", (checkout.main,))
        return checkout.connected_project() or known or ""

    def family(self, project: str) -> list[str]:
        """A project and those linked with it."""
        sql = "SELECT id FROM projects WHERE family = (SELECT family FROM projects WHERE id = ?)"
        return self._database.column(sql, (project,)) or [project]

    def aliases(self, project: str) -> list[str]:
        """The ids that it has on other machines, and that no project has here."""
        sql = f"SELECT alias FROM project_aliases WHERE {IN_SCOPE} AND alias NOT IN (SELECT id FROM projects)"
        return self._database.column(sql, {"scope": json.dumps(self.family(project))})

    def visible(self, project: str) -> list[str]:
        """Whose memories a project sees: its own, global ones and its groups'. Outside a project, everyone's."""
        if project == GLOBAL:
            return [GLOBAL, *self._database.column("SELECT id FROM projects")]
        own = set(self.family(project))
        groups = [
            {relative for name in group for member in self.called(name) for relative in self.family(member)}
            for group in self._settings.shared_repos
        ]
        return sorted(own.union([GLOBAL], *(group for group in groups if group & own)))

    def called(self, name: str) -> list[str]:
        """The known projects that an id, a name or a path can mean."""
        if (checkout := self.checkout_called(name)) and (project := self.project_at(checkout)):
            return [project]
        sql = "SELECT id FROM projects WHERE id = :name OR name = :name COLLATE NOCASE"
        return self._database.column(sql, {"name": name})

    def checkout_called(self, name: str) -> Checkout | None:
        """The checkout at a path, or at the path that `repos` gives for a name."""
        configured = {key.casefold(): path for key, path in self._settings.repos.items()}
        path = os.path.expanduser(configured.get(name.casefold(), name))
        return find_checkout(path) if os.path.isabs(path) and os.path.isdir(path) else None

    def name(self, project: str) -> str:
        """The name that `repos` gives a project, or else its own."""
        for name in self._settings.repos:
            if (checkout := self.checkout_called(name)) and self.project_at(checkout) == project != GLOBAL:
                return name
        return self._database.value("SELECT name FROM projects WHERE id = ?", (project,)) or ""

    def folders(self, project: str) -> list[str]:
        return self._database.column("SELECT folder FROM checkouts WHERE project = ? ORDER BY folder", (project,))
