"""Checking one client's connection."""

import os
from contextlib import closing
from pathlib import Path

from agentbrain.base.checkout import Checkout
from agentbrain.base.errors import BrainError
from agentbrain.base.fault_log import faults_since
from agentbrain.base.ids import new_id
from agentbrain.base.wording import count
from agentbrain.clients.contract import Client, Entry
from agentbrain.guard.callers import caller_of
from agentbrain.install import probes
from agentbrain.install.config_file import ConfigFile
from agentbrain.install.finding import Finding, attempt
from agentbrain.install.ledger import Ledger
from agentbrain.install.old_hooks import active_old_hooks
from agentbrain.install.places import has_own_config
from agentbrain.install.programs import HOOK_PROGRAM, programs
from agentbrain.store.activity import Activity
from agentbrain.store.opening import open_store

_RECONNECT = "Run `agentbrain connect`."


class ClientExam:
    def __init__(self, client: Client, home: str, folder: str, checkout: Checkout | None) -> None:
        self._client = client
        self._home = home
        self._folder = os.path.abspath(folder)
        # Without git, a client reads a project's config only when it is started at the top.
        is_read = checkout and (
            has_own_config(checkout) if checkout.git_dir else checkout.root == os.path.realpath(folder)
        )
        self._project = checkout.main if checkout and is_read else None

    def findings(self) -> list[Finding]:
        checks = {"settings": self._settings, "hooks": self._hooks, "server": self._server, "agents": self._agents}
        return [attempt(f"{self._client.NAME} {name}", check) for name, check in checks.items()]

    def _settings(self) -> str:
        files = self._settings_files()
        for file in files:
            if scripts := active_old_hooks(file):
                raise BrainError(f"{file.path} runs the old hook {scripts[0]}, which blocks edits. {_RECONNECT}")
        # The most specific file that sets it decides.
        switches = [file for file in files if file.json.get(["disableAllHooks"]) is not None]
        if switches and switches[-1].json.get(["disableAllHooks"]):
            raise BrainError(f"{switches[-1].path} sets disableAllHooks, so no hook runs. Remove that setting.")
        return "valid"

    def _hooks(self) -> str:
        installed = [
            (place[1], file.json.get((*place[:3], "matcher")), command)
            for file in self._settings_files()
            for place, command in file.hook_commands()
            if HOOK_PROGRAM in command
        ]
        for entry in (entry for entry in self._entries(None) if entry.path[0] == "hooks"):
            covering = (entry.value.get("matcher"), None, "", "*")
            if not any(event == entry.path[1] and matcher in covering for event, matcher, _ in installed):
                raise BrainError(f"not installed for {entry.path[1]}, or its matcher has changed. {_RECONNECT}")
        for command in dict.fromkeys(command for *_, command in installed):
            self._try_hook(command)
        return "ran, and reached the store"

    def _try_hook(self, command: str) -> None:
        id, earlier = new_id("doctor"), faults_since(self._home, 0)
        try:
            for payload in self._client.probe_payloads(self._folder, id):
                probes.run_hook(command, payload, self._folder)
        except BrainError as error:
            raise BrainError(f"{error}. {_RECONNECT}") from error
        if faults := [fault for fault in faults_since(self._home, 0) if fault not in earlier]:
            raise BrainError(f"the hook failed: {faults[0]}")
        with closing(open_store(self._home)) as database:
            if caller_of(Activity(database), id) is None:
                raise BrainError(f"the hook ran but did not reach this store. Unset AGENT_BRAIN_OFF. {_RECONNECT}")

    def _server(self) -> str:
        for entry in (*self._entries(self._project), *self._entries(None)):
            file = None if entry.is_item else ConfigFile(entry.file, Ledger(self._home))
            if file and isinstance(server := file.json.get(entry.path), dict):
                tools = probes.list_and_call(server, self._folder)
                if "recall" not in tools:
                    raise BrainError(f"{entry.file} starts another program as agent-brain. {_RECONNECT}")
                return f"ran, and answered with {count(len(tools), 'tool')}"
        raise BrainError(f"not registered. {_RECONNECT}")

    def _agents(self) -> str:
        paths = self._client.agent_files(self._project)
        texts = {path: Path(path).read_text("utf-8-sig", errors="replace") for path in paths}
        if cut_off := [path for path, text in texts.items() if self._client.hides_our_tools(text)]:
            fix = "Remove `tools:`, or add mcp__agent-brain__* to it."
            raise BrainError(f"{', '.join(cut_off)}: the list of tools leaves out the memory tools. {fix}")
        return f"{count(len(paths), 'custom agent')}, none cut off from the memory tools"

    def _settings_files(self) -> list[ConfigFile]:
        return [ConfigFile(path, Ledger(self._home)) for path in self._client.settings_files(self._project)]

    def _entries(self, project: str | None) -> list[Entry]:
        return self._client.entries(programs(self._client.NAME, self._home), project)
