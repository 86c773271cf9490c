"""Delegating, steering and judging from the control room."""

import re

import pytest
from review_support import HAS_LOGIN, agent, hand_in
from stub_agent import HANG, Stub, update
from support import git, wait_until, write
from web_support import Room

SLY = "<img src=x onerror=alert(1)>"
TURN_ENDS = {"print": {"type": "turn.completed"}}


def says(text):
    return {"print": {"type": "item.completed", "item": {"type": "agent_message", "text": text}}}


def key_on(reply):
    return re.search(r'name="shown" value="(\w+)"', reply.text)[1]


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


def test_a_verdict_applies_only_to_the_result_that_was_shown(machine, shop, brain):
    room = Room(machine, shop)
    assert "Nothing needs you" in room.get("/").text and room.get("/tasks/task_none").status == 404
    unreviewed, _ = hand_in(machine, shop, files={"other.py": ""})
    assert f"/tasks/{unreviewed}/hand-in" in room.get("/").text
    brain.tasks.merge(unreviewed)
    assert "stays as it is" in room.post(f"/tasks/{unreviewed}/hand-in").text
    brain.policy.set_council(["gemini", "cursor"])
    task, folder = hand_in(machine, shop, SLY, files={"login.py": SLY}, done=[SLY, "Wrote ghost.py"])
    agent(machine, shop, "gemini").reviews.vote(task, "approve", notes=f"Fine by me {SLY}")

    home, own = room.get("/"), room.get(f"/tasks/{task}")
    for text in (home.text, own.text):
        assert SLY not in text and all(words in text for words in ("Fine by me &lt;img", "do not exist: ghost.py"))
    assert "what to change" in room.post(f"/tasks/{task}/send-back", shown=key_on(home), notes=" ").text
    write(folder / "login.py", "something else")
    for verdict, key in (("approve", key_on(home)), ("send-back", key_on(home)), ("approve", "")):
        assert "has changed" in room.post(f"/tasks/{task}/{verdict}", shown=key, notes="No").text
    assert brain.tasks.get(task).status == "review" and brain.reviews.closed(task) == []

    key = key_on(room.get("/"))
    assert room.post(f"/tasks/{task}/send-back", shown=key, notes="One\r\nTwo").status == 200
    assert brain.tasks.get(task).remaining == ["One", "Two"]
    assert "not in review" in room.post(f"/tasks/{task}/approve", shown=key).text
    assert all(words in room.get(f"/tasks/{task}").text for words in ("It was sent back.", "Review it as it is"))
    room.post(f"/tasks/{task}/hand-in")
    write(shop / "login.py", "the user's own")
    assert "overwrite your changes" in room.post(f"/tasks/{task}/approve", shown=key_on(room.get("/"))).text
    (shop / "login.py").unlink()
    assert "merged into main" in room.post(f"/tasks/{task}/approve", shown=key_on(room.get("/"))).text
    assert (shop / "login.py").read_text() == "something else"
    assert "something else" in room.get(f"/tasks/{task}").text and task in room.get("/tasks", stage="done").text


def test_a_stuck_task_is_continued_written_to_and_stopped(machine, shop, brain):
    Stub(machine, "codex", HANG)
    room = Room(machine, shop)
    assert "No agent has that name" in room.get("/pick", objective="@cod").text
    assert "Unknown worker" in room.post("/delegate", objective="@cod Add login").text
    assert room.post("/delegate", objective=" ").status == 400
    assert "waits until an agent" in room.post("/delegate", objective="Add login", worker="any").text
    [task] = [each.id for each in brain.tasks.list()]
    assert "nobody to write to" in room.post(f"/tasks/{task}/message", text="Hello").text
    brain.tasks.update(task, blockers=["No API key"], status="blocked")
    assert all(words in room.get("/").text for words in ("No API key", f"/tasks/{task}/continue"))

    assert "cannot be started" in room.post(f"/tasks/{task}/continue", agent="gemini", text="Lost?").text
    assert "codex is on it" in room.post(f"/tasks/{task}/continue", agent="codex", text="It is in .env").text
    session = brain.tasks.get(task).agent.session_id
    machine.callback(brain.runs.stop, session)
    assert room.post(f"/tasks/{task}/continue", agent="codex", text="Twice?").status == 409
    room.post(f"/tasks/{task}/message", text="Be quick")
    sent = [(each.sender, each.to, each.text) for each in brain.messages.history()]
    assert sent == [("developer", "codex", "It is in .env"), ("developer", session, "Be quick")]
    assert all(words in room.get(f"/tasks/{task}").text for words in ("Be quick", f"/sessions/{session}/stop"))
    assert room.post(f"/sessions/{session}/stop").status == 200
    assert brain.tasks.get(task).status == "handoff" and "It was stopped" in room.get("/").text


@pytest.mark.real_programs
def test_from_delegating_through_a_send_back_to_the_merge(machine, shop, brain, page, expect):
    go, finish = machine.home / "go", update("--done", f"Added login {SLY}", "--status", "review")
    codex = Stub(
        machine, "codex", says(f"Reading {SLY}"), {"until": go}, {"write": {"login.py": SLY}}, finish, TURN_ENDS
    )
    machine.callback(go.touch)
    brain.policy.set_checks([f"{HAS_LOGIN} || (echo No login yet; exit 1)"])
    page.goto(Room(machine, shop).url)

    page.get_by_label("What should be done?").fill("@cod")
    page.get_by_role("button", name="@codex").click()
    expect(page.locator("#pick")).to_contain_text("was asked for by name")
    page.keyboard.type("Add login")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#lane-working")).to_contain_text(f"Reading {SLY}")
    go.touch()
    result = page.locator(".result")
    expect(result).to_contain_text("No login yet")
    expect(result.locator("tr.added")).to_contain_text(SLY)

    wait_until(lambda: not brain.agents.roster().live)
    codex.plays({"write": {"login.py": "works"}}, update("--done", "1", "--status", "review"), TURN_ENDS)
    page.get_by_role("button", name="Send back…").press("Enter")
    page.keyboard.type("Make it work")
    page.get_by_role("button", name="Run the checks again").click()
    expect(page.locator("#toasts")).to_contain_text("The checks fail.")
    page.get_by_label("What should change?").press("Control+Enter")
    expect(result).to_contain_text("Checks pass")
    assert "Make it work" in str(codex.calls[1])

    wait_until(lambda: not brain.agents.roster().live)
    page.get_by_role("button", name="Approve and merge").click()
    expect(page.locator("#recently-done")).to_contain_text("Merged")
    expect(page.locator("#needs-you")).to_contain_text("Nothing needs you")
    assert git(shop, "show", "main:login.py") == "works"


@pytest.mark.real_programs
def test_a_task_page_does_not_move_under_its_reader(machine, shop, brain, page, expect):
    task, folder = hand_in(machine, shop)
    codex = agent(machine, shop, "codex")
    codex.tasks.update(task, status="review")

    def say(*texts):
        for text in texts:
            brain._workspace.feed.add(brain.tasks.get(task).project, str(folder), "codex", "codex-1", "reply", text)
        expect(transcript).to_contain_text(texts[-1])

    page.goto(f"{Room(machine, shop).root}/tasks/{task}")
    transcript, approve = page.locator("#transcript"), page.get_by_role("button", name="Approve and merge")
    below = "box => box.scrollHeight - box.scrollTop - box.clientHeight"
    say(*(f"Line {number}" for number in range(40)))
    assert transcript.evaluate(below) < 2 < transcript.evaluate("box => box.scrollTop")
    transcript.evaluate("box => box.scrollTop = 0")
    expect(page.locator("#to-latest")).to_be_visible()
    say("Unread")
    assert transcript.evaluate("box => box.scrollTop") == 0
    page.locator("#to-latest").click()
    say("Followed")
    assert transcript.evaluate(below) < 2

    write(folder / "login.py", "replaced")
    say("I changed it")
    expect(page.locator(".result tr.added")).to_contain_text("replaced")
    expect(approve).to_be_disabled()
    page.get_by_role("button", name="I have read it").click()
    approve.click()
    expect(page.locator("#standing")).to_contain_text("Merged")
    assert (shop / "login.py").read_text() == "replaced"
