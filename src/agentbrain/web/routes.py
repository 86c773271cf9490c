"""A route is a function of a Brain and the request's fields. It runs on a thread, and may take its time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from agentbrain.base.camel import camel_json
from agentbrain.base.errors import BrainError, NotFoundError, StoreError, UsageError
from agentbrain.brain import Brain
from agentbrain.web.rendering import render

MAX_BODY_BYTES = 256_000

Fields = Mapping[str, str]
"""Those of the path, the query and the form."""


@dataclass(frozen=True)
class View:
    template: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Done:
    message: str
    go_to: str = ""
    """A path such as `/memory`, to open instead of bringing this page up to date."""


def page(path: str, function: Callable[[Brain, Fields], View]) -> Route:
    """It is fetched again whenever the store changes, so it must not itself write each time."""

    def respond(brain: Brain, fields: Fields, request: Request) -> Response:
        view = function(brain, fields)
        return HTMLResponse(render(view.template, request, view.values, brain))

    return _route(path, "GET", respond, as_page=True)


def data(path: str, function: Callable[[Brain, Fields], object]) -> Route:
    return _route(path, "GET", lambda brain, fields, _: JSONResponse(camel_json(function(brain, fields))))


def action(path: str, function: Callable[[Brain, Fields], Done]) -> Route:
    def respond(brain: Brain, fields: Fields, _: Request) -> Response:
        done = function(brain, fields)
        return JSONResponse({"message": " ".join([done.message, *brain.take_notices()]), "goTo": done.go_to})

    return _route(path, "POST", respond)


def error_page(request: Request, message: str, status: int) -> Response:
    return HTMLResponse(render("error.html", request, {"message": message}, None), status)


def _route(
    path: str, method: str, respond: Callable[[Brain, Fields, Request], Response], *, as_page: bool = False
) -> Route:
    def answer(request: Request, fields: Fields) -> Response:
        try:
            with request.app.state.brains.lend() as brain:
                return respond(brain, fields, request)
        except (BrainError, OSError) as error:
            status = _status_of(error)
            return error_page(request, str(error), status) if as_page else JSONResponse({"error": str(error)}, status)

    async def endpoint(request: Request) -> Response:
        fields = {**request.query_params, **await _form(request), **request.path_params}
        return await run_in_threadpool(answer, request, fields)

    return Route(path, endpoint, methods=[method])


async def _form(request: Request) -> dict[str, str]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise HTTPException(413, f"That is over {MAX_BODY_BYTES // 1000} kB. Send less.")
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def _status_of(error: Exception) -> int:
    statuses = ((NotFoundError, 404), (UsageError, 400), (StoreError, 503), (BrainError, 409))
    return next((status for kind, status in statuses if isinstance(error, kind)), 500)
