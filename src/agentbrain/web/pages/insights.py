"""The insights page."""

from agentbrain.base.intake import one_of
from agentbrain.brain import Brain
from agentbrain.context.insights import read_insights
from agentbrain.context.periods import PERIODS
from agentbrain.context.recurring import recurring_failures
from agentbrain.web.charts import bars, compact
from agentbrain.web.routes import Fields, View, page

_MOST_AGENTS = 12


def show(brain: Brain, fields: Fields) -> View:
    period = _period(fields)
    figures = {
        "insights": read_insights(brain._workspace, period),
        "team": brain.scorecards.dashboard(limit=_MOST_AGENTS),
    }
    return View("insights.html", {**figures, "period": period, "periods": PERIODS, "bars": bars, "compact": compact})


def failures(brain: Brain, fields: Fields) -> View:
    """Fetched apart, so that the page does not wait for the model."""
    recurring = recurring_failures(brain._workspace, brain._parts.memories, brain.patterns, _period(fields))
    return View("insights_failures.html", {"recurring": recurring})


def _period(fields: Fields) -> str:
    return one_of(fields.get("period") or "week", list(PERIODS), "period")


ROUTES = (page("/insights", show), page("/insights/failures", failures))
