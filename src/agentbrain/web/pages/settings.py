"""The settings page."""

from agentbrain.brain import Brain
from agentbrain.web.routes import Fields, View, page


def show(brain: Brain, fields: Fields) -> View:
    return View("settings.html")


ROUTES = (page("/settings", show),)
