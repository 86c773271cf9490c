"""Connecting clients to Agent Brain and disconnecting them. Every file is checked before any is written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from agentbrain.base import git
from agentbrain.base.checkout import MARKER, Checkout
from agentbrain.base.errors import BrainError
from agentbrain.base.home import default_home, make_home
from agentbrain.base.marker import unmark
from agentbrain.brain import Brain
from agentbrain.clients.contract import Client, Entry
from agentbrain.exchange.graph_files import holds_graph
from agentbrain.install.config_file import ConfigFile
from agentbrain.install.git_exclude import exclude, unexclude
from agentbrain.install.ledger import Ledger
from agentbrain.install.old_hooks import active_old_hooks, disable_old_hooks, restore_old_hooks
from agentbrain.install.places import has_own_config, project_at
from agentbrain.install.programs import programs

_CONNECTED = "connected"
_GATED = "gated"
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
    home, checkout = default_home(), project_at(folder, optional=everywhere)
    project = checkout.main if checkout else None
    if checkout and not everywhere and not has_own_config(checkout):
        raise BrainError(f"{project} is a bare repository, whose worktrees share no config. Pass --global.")
    target, changes = None if everywhere else project, Changes(project)
    with Brain(folder) as brain:
        # The slow steps come first: a running client may write its files between our read and our write.
        known = brain.projects.current()
        moved_from = [place for place in (known.folders if known else ()) if not os.path.exists(place)]
        with _editing(home) as (ledger, files):
            for client in clients:
                changes.lines += _add(files, _by_file(client, home, target))
                for place in moved_from:
                    if ledger.take(_CONNECTED, place) is not None:
                        _remove(files, _by_file(client, home, place))
                for path in client.settings_files(project):
                    if scripts := active_old_hooks(files[path]):
                        disable_old_hooks(files[path], ledger)
                        changes.lines.append(f"{path}: disabled the old hook {', '.join(scripts)} until you disconnect")
            ledger.keep(_CONNECTED, target or _EVERYWHERE)
            if project and everywhere:
                ledger.keep(_GATED, project)
            # What was displaced is on disk before it is gone from the user's file.
            ledger.save()
        if checkout:
            if not checkout.connected_project():
                changes.lines.append(f"{os.path.join(checkout.main, MARKER)}: marks the project as connected")
            brain.projects.mark_connected(checkout)
        changes.lines += brain.take_notices()
    if checkout and checkout.git_dir and target:
        changes.lines += _keep_untracked(checkout, [client.settings_files(target)[-1] for client in clients])
    return changes


def disconnect(folder: str, clients: Sequence[Client], *, everywhere: bool) -> Changes:
    """Memories are kept. This never opens the store, so it works when the store does not."""
    home, checkout = default_home(), project_at(folder, optional=everywhere)
    target = checkout.main if checkout and not everywhere else None
    with _editing(home) as (ledger, files):
        ledger.take(_CONNECTED, target or _EVERYWHERE)
        remaining = [place for place in ledger.files(_CONNECTED) if place == _EVERYWHERE or os.path.isdir(place)]
        places = [target] if target else ledger.files(_GATED)
        for place in places:
            ledger.take(_GATED, place)
        # A project that was connected in its own right stays so when the user-wide connection goes.
        leaving = [place for place in places if place not in remaining]
        for client in clients:
            _remove(files, _by_file(client, home, target))
            shared = client.settings_files(None)
            own = [path for place in leaving for path in client.settings_files(place) if path not in shared]
            for path in own if remaining else [*own, *shared]:
                restore_old_hooks(files[path], ledger)
    for place in leaving:
        unmark(Checkout(place, place))
    if checkout and checkout.git_dir and target:
        # A file that we made and the client has since added to is still not for committing.
        for path in (client.settings_files(target)[-1] for client in clients):
            if not (files[path].was_made_by_us and os.path.exists(path)):
                unexclude(checkout, path)
    return Changes(target, [f"{file.path}: took out what connect added" for file in files.changed()])


def old_store() -> str | None:
    """The original agent-brain's store, if this user has one."""
    return next((f for f in (default_home(), os.path.expanduser("~/.agent-brain")) if holds_graph(Path(f))), None)


@contextmanager
def _editing(home: str) -> Iterator[tuple[Ledger, _Files]]:
    """One of us at a time. Nothing is written unless the block succeeds."""
    from filelock import FileLock  # Slow to import, and every command loads this module.

    make_home(home)
    with FileLock(os.path.join(home, "connections.lock"), mode=0o600):
        ledger = Ledger(home)
        files = _Files(ledger)
        yield ledger, files
        for file in files.changed():
            file.save()
        ledger.save()


def _add(files: _Files, entries_by_file: dict[str, list[Entry]]) -> Iterator[str]:
    for path, entries in entries_by_file.items():
        before = files[path].json.text
        files[path].add(entries)
        if files[path].json.text != before:
            purposes = dict.fromkeys(_PURPOSES.get(entry.path[0], "the MCP server") for entry in entries)
            yield f"{path}: added {' and '.join(purposes)}"


def _remove(files: _Files, entries_by_file: dict[str, list[Entry]]) -> None:
    for path, entries in entries_by_file.items():
        files[path].remove(entries)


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
