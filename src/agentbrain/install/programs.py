"""The commands with which a client starts this installation."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from typing import Any

from agentbrain.base.errors import BrainError
from agentbrain.clients.contract import Client, Programs
from agentbrain.search.model_files import hub_cache

HOOK_PROGRAM = "agentbrain-hook"

_HOOK_COMMAND = re.compile(rf"""(?<![\w.-]){HOOK_PROGRAM}(?:\.exe)?["']? +\w""")
_FOLDER_VARIABLES = {"AGENT_BRAIN_DIR": "~/.agent-brain", "HF_HUB_CACHE": "~/.cache/huggingface/hub"}


def programs(client: Client, home: str, *, from_home: bool = False) -> Programs:
    """Paths are absolute and folders are named, as a client may not have this shell's environment."""
    folders = zip(_FOLDER_VARIABLES.items(), (home, str(hub_cache())), strict=True)
    environment = {name: used for (name, usual), used in folders if used != os.path.expanduser(usual)}
    quoted = _from_home if from_home else shlex.quote
    prefix = ["env", *(f"{name}={quoted(value)}" for name, value in environment.items())] if environment else []
    hook = " ".join([*prefix, quoted(find_program(HOOK_PROGRAM)), client.name])
    tools = [] if client.tools == "all" else ["--tools", client.tools]
    return Programs(hook, [find_program("agentbrain"), "mcp", *tools], environment)


def portable_command() -> str:
    """`agentbrain`, for a script that may be synced to a machine with another home folder."""
    return _from_home(find_program("agentbrain"))


def runs_us(spec: object) -> bool:
    """Whether a client's description of a hook or a server was written by us, from any installation."""
    if not isinstance(spec, dict):
        return False
    program = spec.get("command")
    program = str(program[0] if isinstance(program, list) and program else program)
    # Someone who names the program by hand leaves out its folder.
    is_server = os.path.isabs(program) and os.path.basename(program) in ("agentbrain", "agentbrain.exe")
    return is_server or bool(hook_commands(spec, depth=0))


def renewed(found: object, server: Mapping[str, Any]) -> dict[str, Any]:
    """Our server's entry, with what the user has added to an earlier one."""
    merged = dict(found) if isinstance(found, dict) and runs_us(found) else {}
    for key, ours in server.items():
        theirs = merged.get(key)
        if isinstance(ours, dict) and isinstance(theirs, dict):
            ours = ours | {name: value for name, value in theirs.items() if name not in _FOLDER_VARIABLES}
        elif isinstance(theirs, type(ours)) and key not in ("command", "args", "cwd"):
            ours = theirs + [item for item in ours if item not in theirs] if isinstance(ours, list) else theirs
        merged[key] = ours
    return merged


def hook_commands(spec: object, depth: int = 2) -> list[str]:
    items = list(spec.values()) if isinstance(spec, dict) else spec if isinstance(spec, list) else []
    own = [item for item in items if isinstance(item, str) and _HOOK_COMMAND.search(item)]
    return own + [command for item in items if depth for command in hook_commands(item, depth - 1)]


def _from_home(path: str) -> str:
    inside = path.removeprefix(os.path.expanduser("~").rstrip("/") + "/")
    return shlex.quote(path) if inside == path else f'"$HOME"/{shlex.quote(inside)}'


def find_program(program: str) -> str:
    beside_us = os.pathsep.join([sysconfig.get_path("scripts"), os.path.dirname(os.path.realpath(sys.argv[0]))])
    if path := shutil.which(program, path=beside_us):
        return path
    raise BrainError(f"{program} is not installed beside {sys.executable}. Run setup.sh again.")
