"""The commands with which a client starts this installation."""

import os
import shlex
import shutil
import sys
import sysconfig

from agentbrain.base.errors import BrainError
from agentbrain.clients.contract import Programs
from agentbrain.search.model_files import hub_cache

HOOK_PROGRAM = "agentbrain-hook"


def programs(client: str, home: str) -> Programs:
    """Paths are absolute and folders are named, as a client may not have this shell's environment."""
    folders = {
        "AGENT_BRAIN_DIR": (home, "~/.agent-brain"),
        "HF_HUB_CACHE": (str(hub_cache()), "~/.cache/huggingface/hub"),
    }
    environment = {name: used for name, (used, usual) in folders.items() if used != os.path.expanduser(usual)}
    prefix = ["env", *(f"{name}={value}" for name, value in environment.items())] if environment else []
    return Programs(shlex.join([*prefix, _find(HOOK_PROGRAM), client]), [_find("agentbrain"), "mcp"], environment)


def _find(program: str) -> str:
    beside_us = os.pathsep.join([sysconfig.get_path("scripts"), os.path.dirname(os.path.realpath(sys.argv[0]))])
    if path := shutil.which(program, path=beside_us):
        return path
    raise BrainError(f"{program} is not installed beside {sys.executable}. Run setup.sh again.")
