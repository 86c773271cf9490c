"""Connecting clients to Agent Brain and disconnecting them. Every file is checked before any is written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agentbrain.base import git
from agentbrain.base.checkout import Checkout, find_checkout
from agentbrain.base.errors import BrainError, UsageError
from agentbrain.base.home import default_home
from agentbrain.base.marker import unmark
from agentbrain.brain import Brain
from agentbrain.clients.contract import Client, Entry
from agentbrain.exchange.graph_files import holds_graph
from agentbrain.install.config_file import ConfigFile
from agentbrain.install.git_exclude import exclude, unexclude
from agentbrain.install.ledger import Ledger
from agentbrain.install.old_hooks import active_old_hooks, disable_old_hooks, restore_old_hooks
from agentbrain.install.programs import programs

_CONNECTED = "connected"
_EVERYWHERE = ""
_PURPOSES = {"hooks": "hooks", "permissions": "permission for the memory tools"}


@dataclass
class Changes:
    project: str | None
    """The project's folder, if one was connected or disconnected."""
    lines: list[str] = field(default_factory=list)


class _Files(dict[str, ConfigFile]):
    """The files being edited, each read once."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def __missing__(self, path: str) -> ConfigFile:
        return self.setdefault(path, ConfigFile(path, self._ledger))

    def changed(self) -> list[ConfigFile]:
        return [file for file in self.values() if file.is_changed]


def connect(folder: str, clients: Sequence[Client], *, everywhere: bool) -> Changes:
    """With `everywhere`, the clients get the tools and warnings in every project. The gate is still per project."""
    home, checkout = default_home(), _project_at(folder, optional=everywhere)
    project = checkout.main if checkout else None
    target = None if everywhere else project
    ledger, changes = Ledger(home), Changes(project)
    files = _Files(ledger)
    for client in clients:
        for path, entries in _by_file(client, home, target).items():
            before = files[path].json.text
            files[path].add(entries)
            if files[path].json.text != before:
                purposes = dict.fromkeys(_PURPOSES.get(entry.path[0], "the MCP server") for entry in entries)
                changes.lines.append(f"{path}: added {' and '.join(purposes)}")
        for path in client.settings_files(project):
            if scripts := active_old_hooks(files[path]):
                disable_old_hooks(files[path], ledger)
                changes.lines.append(f"{path}: disabled the old hook {', '.join(scripts)} until you disconnect")
    with Brain(folder) as brain:
        if checkout:
            brain.projects.mark_connected(checkout)
        changes.lines += brain.take_notices()
    ledger.keep(_CONNECTED, target or _EVERYWHERE)
    ledger.save()
    for file in files.changed():
        file.save()
    if checkout and checkout.git_dir and target:
        changes.lines += _keep_untracked(checkout, [client.settings_files(target)[-1] for client in clients])
    return changes


def disconnect(folder: str, clients: Sequence[Client], *, everywhere: bool) -> Changes:
    """Memories are kept. This never opens the store, so it works when the store does not."""
    home, checkout = default_home(), _project_at(folder, optional=everywhere)
    project = checkout.main if checkout else None
    target = None if everywhere else project
    ledger = Ledger(home)
    files = _Files(ledger)
    ledger.take(_CONNECTED, target or _EVERYWHERE)
    remaining = [place for place in ledger.files(_CONNECTED) if place == _EVERYWHERE or os.path.isdir(place)]
    # A project that was connected in its own right stays so when the user-wide connection goes.
    leaving = None if project in remaining else checkout
    for client in clients:
        for path, entries in _by_file(client, home, target).items():
            files[path].remove(entries)
        shared = client.settings_files(None)
        for path in client.settings_files(leaving.main if leaving else None):
            if path not in shared or not remaining:
                restore_old_hooks(files[path], ledger)
    changes = Changes(project, [f"{file.path}: put back as it was" for file in files.changed()])
    for file in files.changed():
        file.save()
    ledger.save()
    if leaving:
        unmark(leaving)
        for client in clients if leaving.git_dir else ():
            unexclude(leaving, client.settings_files(leaving.main)[-1])
    return changes


def old_store() -> str | None:
    """The original agent-brain's store, if this user has one."""
    return next((f for f in (default_home(), os.path.expanduser("~/.agent-brain")) if holds_graph(Path(f))), None)


def _project_at(folder: str, *, optional: bool) -> Checkout | None:
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder. Give the project's path.")
    checkout = find_checkout(folder)
    if checkout or optional:
        return checkout
    folder = os.path.realpath(folder)
    if folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder)):
        raise BrainError(f"{folder} is not a project. Run this in one, or pass --global.")
    return Checkout(folder, folder)


def _by_file(client: Client, home: str, project: str | None) -> dict[str, list[Entry]]:
    grouped: dict[str, list[Entry]] = {}
    for entry in client.entries(programs(client.NAME, home), project):
        grouped.setdefault(entry.file, []).append(entry)
    return grouped


def _keep_untracked(checkout: Checkout, paths: list[str]) -> list[str]:
    lines = []
    for path in paths:
        # Git refuses paths beyond a symlinked folder, which it does not track anyway.
        with suppress(git.GitError):
            if git.is_tracked(checkout.root, os.path.relpath(path, checkout.main)):
                lines.append(f"{path} is tracked by git and now names this machine's paths: do not commit that")
            elif exclude(checkout, path):
                lines.append(f"{checkout.common_dir}/info/exclude: keeps {os.path.basename(path)} out of git status")
    return lines
