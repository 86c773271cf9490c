"""The graph page."""

from agentbrain.brain import Brain
from agentbrain.web.routes import Fields, View, page


def show(brain: Brain, fields: Fields) -> View:
    return View("graph.html")


ROUTES = (page("/memory/graph", show),)
