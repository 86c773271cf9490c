"""The home page."""

from agentbrain.brain import Brain
from agentbrain.web.routes import Fields, View, page


def show(brain: Brain, fields: Fields) -> View:
    return View("home.html")


ROUTES = (page("/", show),)
