"""The memory page."""

from agentbrain.brain import Brain
from agentbrain.web.routes import Fields, View, page


def show(brain: Brain, fields: Fields) -> View:
    return View("memory.html")


ROUTES = (page("/memory", show),)
