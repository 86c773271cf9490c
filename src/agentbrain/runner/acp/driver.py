"""One headless run: the agent's process, and what its failures mean."""

import asyncio
import json
import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import replace
from typing import IO

from acp import RequestError
from pydantic import ValidationError

from agentbrain.base.errors import BrainError
from agentbrain.base.process_tree import process_tree
from agentbrain.base.redaction import redact
from agentbrain.runner.acp.agent import Halted, Unfit, agent_in
from agentbrain.runner.acp.client import Client
from agentbrain.runner.acp.programs import acp_command, asking_environment
from agentbrain.runner.acp.turns import Turns
from agentbrain.runner.launch import Launch, Outcome
from agentbrain.sessions.notes import _LIMIT
from agentbrain.tasks.task_sessions import CRASHED, STOPPED, USAGE_LIMIT

_STDERR_BYTES = 64_000
_TAIL_LINES, _TAIL_CHARS = 5, 400
_SECONDS_TO_EXIT = 3


def drive_headless(launch: Launch) -> Outcome:
    name, client = launch.session.agent_id, Client(launch)
    if not (command := launch.options.command or acp_command(name)):
        raise BrainError(f"No program that speaks ACP was found for {name}. Install one, or give its command after --.")
    environment, pipe = asking_environment(launch.environment), subprocess.PIPE
    with (
        tempfile.TemporaryFile("a+b") as errors,
        process_tree(command, cwd=launch.folder, env=environment, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):
        try:
            outcome = asyncio.run(_converse(launch, client, process))
        except Halted:
            outcome = Outcome(STOPPED, "The run was stopped.")
        except (RequestError, ConnectionError, ValidationError, Unfit) as error:
            outcome = _failure(launch, error, process, errors)
    return replace(outcome, last_words=client.transcript.last_reply)


async def _converse(launch: Launch, client: Client, process: "subprocess.Popen[bytes]") -> Outcome:
    rules = (
        "This run is unattended. Agent Brain's own tools are allowed, and these kinds of tool call within this "
        f"folder: {', '.join(client.allowed) or 'none'}. Any other will be refused."
    )
    prompt = launch.parts.sessions.keep_prompt(launch.session, f"{launch.prompt}\n\n{rules}")
    async with agent_in(process, launch, client) as agent:
        return await Turns(launch, agent, lambda: process.poll() is None).run(prompt)


def _failure(launch: Launch, error: Exception, process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> Outcome:
    what, tail = _what_happened(error, process), _tail(launch, errors)
    # An agent that is still running may only have logged a limit that it then got past.
    is_limit = _LIMIT.search(tail if isinstance(error, ConnectionError) else what)
    reason = f"{launch.session.agent_id} {what}." + (f" Its last output: {tail}" if tail else "")
    return Outcome(USAGE_LIMIT if is_limit else CRASHED, reason)


def _what_happened(error: Exception, process: "subprocess.Popen[bytes]") -> str:
    match error:
        case RequestError():
            said = f"{error} {json.dumps(error.data, ensure_ascii=False)}" if error.data else str(error).rstrip(".")
            if error.code == RequestError.auth_required().code and "auth" in said.lower():
                return f"is not signed in ({said}). Start it once by hand to sign in"
            return f"failed with error {error.code}: {said}"
        case ValidationError():
            return "gave an answer that is not ACP"
        case ConnectionError():
            with suppress(subprocess.TimeoutExpired):
                return f"exited with code {process.wait(_SECONDS_TO_EXIT)}"
            return "closed its connection"
    return str(error)


def _tail(launch: Launch, errors: IO[bytes]) -> str:
    """Redacted before it is cut, or half a secret would pass for none."""
    errors.seek(max(errors.seek(0, os.SEEK_END) - _STDERR_BYTES, 0))
    patterns = launch.parts.workspace.projects.redact_patterns(launch.session.project)
    lines = redact(errors.read().decode(errors="replace"), patterns).strip().splitlines()
    return " ".join(" ".join(lines[-_TAIL_LINES:]).split())[-_TAIL_CHARS:]
