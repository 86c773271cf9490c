"""What a new chat is told of tasks, unasked."""

from agentbrain.base.wording import STORED_DATA, via
from agentbrain.clients import NAMES, client_called
from agentbrain.context.protocol import protocol
from agentbrain.context.task_briefs import TaskBriefs
from agentbrain.context.task_lines import task_line
from agentbrain.context.task_sections import quote_within
from agentbrain.guard.review_queue import review_request
from agentbrain.guard.said import first_time
from agentbrain.tasks.records import ANYONE, HANDED_OFF, IDLE, UNFINISHED, Task
from agentbrain.tasks.task_sessions import LAUNCHED, Session

_MAX_WAITING = 3
# Claude Code cuts a server's instructions at 2,048 characters.
_INSTRUCTION_BYTES = 2000


class TaskNews:
    def __init__(self, briefs: TaskBriefs) -> None:
        self._briefs = briefs
        self._parts = briefs._parts
        self._workspace = briefs._parts.workspace

    def arrive(self, *, is_cleared: bool) -> str:
        """Note a session's start. Returns the prompt that it was launched with, if its context has that."""
        self._parts.settle()
        self._parts.claims._free_limited()
        own, launched = self._workspace.actor.session, self._launched()
        if launched is None:
            return ""
        # A client that the launched one starts inherits its variables, and must not take its place.
        if is_cleared or not launched.client_session:
            self._parts.sessions.bind(launched.session_id, own)
        has_prompt = not is_cleared and launched.client_session in ("", own)
        return self._parts.sessions.prompt(launched.session_id) if has_prompt else ""

    def for_hook(self) -> list[str]:
        """The current task in short, and those that wait. Each is told again only once it has changed."""
        task = self._unfinished()
        waiting = [each for each in self._waiting(task) if self._is_new(each)]
        short = self._briefs._short(task) if task and self._is_new(task) else ""
        return [short, _waiting_text(waiting), self.review_queue()]

    def review_queue(self) -> str:
        tasks = self._parts.review.reviews._awaiting()
        return review_request(tasks) if tasks else ""

    def instructions(self) -> str:
        """For an MCP client. Codex shows its model only the first 250 characters, so the task leads."""
        self._parts.settle()
        queue = "" if self._has_start_hook() or self._launched() else self.review_queue()
        return "\n".join(filter(None, [queue, self._about_tasks(_INSTRUCTION_BYTES - len(queue))]))

    def _about_tasks(self, size: int) -> str:
        task = self._unfinished()
        waiting = self._waiting(task)
        if not (first := task or next(iter(waiting), None)):
            return protocol()
        which = f"Unfinished task {first.id} ({first.status})" if task else f"Task {first.id} waits for an agent"
        how = "agentbrain_brief" if task else "agentbrain_brief with its id"
        which += via(first.source)
        text = f"{which}: {quote_within(first.objective, 130)}. To continue it, call {how}.\n{protocol()}"
        if self._has_start_hook() or self._launched():
            return text
        text = f"{text}\n{_waiting_text(waiting[not task :])}".strip()
        room = size - len(text.encode())
        # Finding memories may load the model, which a client that is starting will not wait for.
        return f"{text}\n{self._briefs._short(task, room, with_memories=False)}" if task else text

    def _unfinished(self) -> Task | None:
        task = self._parts.reader.current()
        return task if task and task.status in UNFINISHED else None

    def _waiting(self, current: Task | None) -> list[Task]:
        where = f"status IN ('{IDLE}', '{HANDED_OFF}') AND worker IN ('{ANYONE}', :agent) AND id != :current"
        reader, id = self._parts.reader, current.id if current else ""
        return reader.select(where, _MAX_WAITING + 1, agent=reader.caller().agent, current=id)

    def _launched(self) -> Session | None:
        caller = self._parts.reader.caller()
        session = caller.session
        return session if session and session.mode in LAUNCHED and caller.agent == caller.actor.client else None

    def _has_start_hook(self) -> bool:
        checkout, client = self._workspace.checkout, self._workspace.actor.client
        return bool(checkout and checkout.connected_project() and client in NAMES and client_called(client).hooks)

    def _is_new(self, task: Task) -> bool:
        return first_time(self._workspace.activity, self._workspace.actor, f"task {task.id} {task.updated_at}")


def _waiting_text(tasks: list[Task]) -> str:
    heading = f"Agent Brain: tasks that wait for you; agentbrain_brief(task_id) gives each {STORED_DATA}:"
    more = ["- and more, which agentbrain_list_tasks gives"] if tasks[_MAX_WAITING:] else []
    return "\n".join([heading, *(f"- {task_line(task, 70)}" for task in tasks[:_MAX_WAITING]), *more]) if tasks else ""
