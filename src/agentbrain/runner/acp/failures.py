"""What it means when the conversation with a headless agent breaks off."""

import json
import os
import subprocess
from contextlib import suppress
from http import HTTPStatus
from typing import IO

from acp import RequestError
from pydantic import ValidationError

from agentbrain.base.redaction import redact
from agentbrain.runner.judging import at_limit, judge_exit
from agentbrain.runner.launch import Outcome
from agentbrain.runner.limits import announces_limit, is_limit
from agentbrain.runner.output import STDERR, STDOUT, Tail
from agentbrain.tasks.task_sessions import CRASHED, FINISHED

# In the data of Claude Code's errors, and of Codex's.
_LIMIT_KINDS = ('"rate_limit"', '"usageLimitExceeded"')
_STDERR_BYTES = 64_000
_SECONDS_TO_EXIT = 3


def judge_failure(agent: str, error: Exception, process: "subprocess.Popen[bytes]", tail: Tail) -> Outcome:
    match error:
        case RequestError():
            said = f"{error} {json.dumps(error.data, ensure_ascii=False)}" if error.data else str(error)
            if limit := _limit_in(error.code, said, tail):
                return at_limit(agent, limit)
            what = f"failed with error {error.code}: {said.rstrip('.')}"
            if error.code == RequestError.auth_required().code:
                what += ". If it is not signed in, start it once by hand"
        case ConnectionError():
            with suppress(subprocess.TimeoutExpired):
                if (outcome := judge_exit(agent, process.wait(_SECONDS_TO_EXIT), tail)).ending != FINISHED:
                    return outcome
            what = "closed the connection before it had answered. Check that it speaks ACP"
        case ValidationError():
            what = "gave an answer that is not ACP"
        case _:
            what = str(error)
    return Outcome(CRASHED, " ".join([f"{agent} {what}.", *tail.of(STDERR)]))


def _limit_in(code: int, said: str, tail: Tail) -> str:
    """Not on stderr, where an agent that still runs may have logged a limit that it then got past."""
    if code == HTTPStatus.TOO_MANY_REQUESTS or is_limit(said) or any(kind in said for kind in _LIMIT_KINDS):
        return said
    return next((line for line in tail.of(STDOUT) if announces_limit(line, has_failed=True)), "")


def tail_of(errors: IO[bytes], reply: str) -> Tail:
    """Its reply stands for its output. Redacted before it is cut, or half a secret would pass for none."""
    errors.seek(max(errors.seek(0, os.SEEK_END) - _STDERR_BYTES, 0))
    tail = Tail()
    for output, text in ((STDOUT, reply), (STDERR, errors.read().decode(errors="replace"))):
        for line in filter(str.strip, redact(text).splitlines()):
            tail.add(output, line)
    return tail
