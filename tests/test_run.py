import json
import os
from pathlib import Path

import pytest
from stub_agent import HANG, Stub, update
from support import commit, git, wait_until

from agentbrain.base.errors import BrainError, UsageError
from agentbrain.runner.launch import RunOptions

GOAL = "Add OAuth login"


@pytest.fixture
def task(brain):
    return brain.tasks.create(GOAL)


def run(brain, agent, task="", mode="print", **options):
    said = []
    result = brain.runs.run(agent, task, options=RunOptions(mode=mode, **options), show=lambda *line: said.append(line))
    return result.task, result.sessions[-1], said


def test_any_command_gets_the_exact_brief_as_text_and_its_exit_hands_the_task_off(machine, shop, brain):
    task = brain.tasks.create("Keep $(touch owned) and {prompt_file} and \\1 as they are")
    stub = Stub(machine, "mine", {"write": {"new.py": ""}}, {"print": "hello"}, {"stderr": "boom"}, {"exit": 3})
    inside = {"CLAUDE_CODE_SESSION_ID": "outer", "CLAUDECODE": "1"}
    command = ["mine", "--say={prompt}", "{prompt_file}"]
    done = machine.cli(shop, "run", task.id, "--agent", "My Agent", "--", *command, code=1, env=inside)
    (call,), (checkpoint,) = stub.calls, brain.checkpoints.list()
    prompt = brain._parts.sessions.prompt(call["env"]["AGENTBRAIN_SESSION"])
    assert "{prompt_file}" in prompt and (call["args"][0], call["files"]["brief.md"]) == (f"--say={prompt}", prompt)
    assert (call["env"]["AGENTBRAIN_AGENT"], call["env"]["AGENTBRAIN_TASK"]) == ("my-agent", task.id)
    assert not inside.keys() & call["env"].keys() and not os.path.exists(call["args"][1])
    assert (checkpoint.stop_reason, checkpoint.git.changed_files) == ("my-agent exited with code 3. boom", ["new.py"])
    assert "hello" in done.stdout and f"agentbrain run AGENT {task.id}" in done.stderr


def test_a_detached_run_keeps_to_its_store_and_is_stopped_on_request(machine, shop):
    from agentbrain import Brain

    stub, store = Stub(machine, "claude", HANG), machine.home / "own.db"
    with Brain(shop, db=store) as own:
        own.tasks.create(GOAL)
        session = own.runs.start("claude")
        wait_until(lambda: stub.calls)
        assert str(store) in json.loads(stub.calls[0]["files"]["mcp.json"])["mcpServers"]["agent-brain"]["args"]
        with pytest.raises(BrainError, match="owned by claude-code"):
            own.runs.start("claude")
        assert "has been stopped" in machine.cli(shop, "--db", store, "stop", session.session_id).stdout
        assert (own.tasks.get().status, own.runs.stop(session.session_id).ending) == ("handoff", "stopped")
    assert not Path(f"/proc/{stub.calls[0]['pid']}").exists()
