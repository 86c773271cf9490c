"""How queries and documents become vectors whose dot product is their likeness."""

from functools import cache
from pathlib import Path

import numpy as np

from agentbrain.search.document import Document
from agentbrain.search.model import Model, Vector, unit
from agentbrain.search.terms import spaced

_CUE_WEIGHT = 2


class Meaning:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._centre = _centre(model)

    def of_query(self, text: str) -> Vector:
        return unit(self._embed(text) - self._centre)

    def of_document(self, document: Document) -> Vector:
        """The whole text, with its title, its reason and its cues each given a say of their own."""
        title, body, reason, cues, _ = document
        whole = ". ".join(filter(None, (title, body, reason)))
        total = self._embed(whole) + self._embed(title) + self._embed(reason or title)
        if cues:
            total += _CUE_WEIGHT * unit(np.sum([self._embed(cue) for cue in cues], axis=0))
        return unit(unit(total) - self._centre)

    def _embed(self, text: str) -> Vector:
        return self._model.embed(spaced(text))


@cache
def _centre(model: Model) -> Vector:
    """What all programming tasks have in common. Taking it away leaves what sets one apart."""
    tasks = (Path(__file__).parent / "generic_tasks.txt").read_text("utf-8").splitlines()
    centre: Vector = np.mean([model.embed(task) for task in tasks], axis=0)
    return centre
