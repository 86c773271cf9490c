"""Judging an unattended run by what it printed. The streams are real clients', trimmed."""

import json
import tracemalloc

import pytest
from stub_agent import Stub
from support import ROOT

from agentbrain.base import clock
from agentbrain.runner.launch import RunOptions
from agentbrain.runner.limits import announces_limit, reset_time


def captured(name):
    return (ROOT / f"tests/data/streams/{name}.jsonl").read_text("utf-8").splitlines()


@pytest.fixture
def played(machine, brain):
    brain.tasks.create("Add OAuth login")

    def play(agent, rows, *steps):
        Stub(machine, agent, *({"print": row} for row in rows), *steps)
        said = []
        run = brain.runs.run(agent, options=RunOptions(mode="print"), show=lambda *line: said.append(line))
        return run.sessions[0], said

    return play


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_the_transcript_has_replies_tools_and_paths_but_no_contents(brain, played, agent):
    session, said = played(agent, captured(f"{agent}-basic"))
    assert session.ending == "finished" and session.client_session
    assert said.count(("reply", "All done.")) == 1 and brain.checkpoints.list()[0].note == "All done."
    assert any(kind == "tool" and text.endswith("app.py") for kind, text in said)
    assert not any(secret in str(said) for secret in ("x = 1", "x = 2", "ECHO", "oops"))


@pytest.mark.parametrize(
    "name", ["claude-limit", "claude-429", "codex-limit", "codex-429", "gemini-limit", "opencode-429"]
)
def test_a_limit_is_seen_whatever_the_exit_code(played, name):
    session, _ = played(name.partition("-")[0], captured(name))
    assert session.ending == "usage_limit"
    assert (session.resets_at or "")[:7] == ("2030-03" if name in ("claude-limit", "codex-limit") else "")


@pytest.mark.parametrize(
    ("last", "ending", "words"),
    [
        ({"type": "result", "result": "You've hit your usage limit is now shown at a 429."}, "finished", ""),
        ({"type": "result", "permission_denials": [{"tool_name": "Bash"}]}, "stopped", "permission for Bash"),
        ({"type": "result", "is_error": True, "result": "Not logged in"}, "crashed", "Not logged in"),
        ({"type": [], "message": 1, "session_id": 2}, "crashed", "no final record"),
    ],
)
def test_exit_code_0_is_not_enough(played, last, ending, words):
    session, _ = played("claude", [*captured("claude-basic")[:3], "{broken", json.dumps(last)])
    assert session.ending == ending and words in session.stop_reason


def test_huge_and_binary_output_takes_little_memory_and_never_reaches_the_terminal(played):
    played("aider", [])
    flood = "import os; os.write(1, b'\\x1b]0;title\\x07\\xff\\n'); [os.write(1, b'\\0' * 2**20) for _ in range(100)]"
    tracemalloc.start()
    session, said = played("aider", ["```", "FILE_CONTENT", "```"], {"python": flood}, {"print": "\nBye"})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (session.ending, said[-1]) == ("finished", ("reply", "Bye")) and peak < 40 << 20
    assert all(text.isprintable() and "FILE_CONTENT" not in text for _, text in said)


@pytest.mark.parametrize(
    ("line", "when_failed", "when_passed"),
    [
        ("You've hit your 5-hour limit · resets 3pm", True, True),
        ("litellm.RateLimitError: AnthropicException", True, True),
        ("Error: 429 Too Many Requests", True, False),
        ("ERROR: usage limit reached", True, False),
        ("5-hour limit reached", True, False),
        ("I added a reply for when the rate limit is exceeded.", False, False),
        ("The API now answers 429 Too Many Requests.", False, False),
        ("FAILED test_login.py::test_rate_limit_exceeded - assert 200 == 429", False, False),
    ],
)
def test_plain_text_shows_a_limit_only_where_a_line_opens_with_it(line, when_failed, when_passed):
    assert [announces_limit(line, has_failed=failed) for failed in (True, False)] == [when_failed, when_passed]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("resets Mar 17, 2030, 5:46pm (UTC)", "2030-03-17T17:46"),
        ("resets Jan 2 at 12am (UTC)", "2027-01-02T00:00"),
        ("resets 3pm (Europe/Paris)", "2026-12-26T14:00"),
        ("try again in 1 day 2 hours 5 minutes.", "2026-12-26T20:05"),
        ("Your quota will reset after 1h30m0s.", "2026-12-25T19:30"),
        ("resets Feb 31, 3pm (Nowhere/Land)", "1970-01-01T00:00"),
    ],
)
def test_a_reset_time_is_read_from_prose(text, expected):
    assert clock.iso(reset_time(text, clock.from_iso("2026-12-25T18:00Z"))).startswith(expected)
