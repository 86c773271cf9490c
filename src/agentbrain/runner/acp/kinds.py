"""The kinds of tool call that ACP knows, by which a run is allowed things."""

from collections.abc import Sequence

from agentbrain.base.intake import distinct, one_of

KINDS = ("read", "edit", "search", "think", "execute", "delete", "move", "fetch", "switch_mode", "other")
CHANGING_FILES = ("edit", "delete", "move")


def allowed_kinds(given: Sequence[str]) -> list[str]:
    return [one_of(kind, KINDS, "--allow kind") for kind in distinct(given, "allow")]
