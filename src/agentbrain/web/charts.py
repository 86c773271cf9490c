"""The geometry of stacked bars. Lengths are percentages, so a chart fits any width and its text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

_ROUND_NUMBERS = (2, 4, 6, 8, 10, 12, 16, 20, 30)


class Layer(NamedTuple):
    name: str
    tone: str
    values: Sequence[int]


class Block(NamedTuple):
    tone: str
    y: float
    height: float


@dataclass(frozen=True)
class Bars:
    layers: list[Layer]
    columns: list[list[Block]]
    lines: list[tuple[int, float]]
    """The grid: each line's value and place."""

    @property
    def is_empty(self) -> bool:
        return not any(self.columns)


def bars(*given: tuple[str, str, Sequence[int]]) -> Bars:
    """The first layer is nearest to zero. Negative values hang below it."""
    layers = list(map(Layer._make, given))
    stacks = list(zip(*(layer.values for layer in layers), strict=True))
    top = _rounded_up(max(sum(value for value in stack if value > 0) for stack in stacks))
    bottom = min(sum(value for value in stack if value < 0) for stack in stacks)

    def y(value: int) -> float:
        return round(100 * (top - value) / (top - bottom), 2)

    def blocks(stack: Sequence[int]) -> list[Block]:
        found, reached = [], {True: 0, False: 0}
        for layer, value in zip(layers, stack, strict=True):
            low, high = sorted((reached[value > 0], reached[value > 0] + value))
            reached[value > 0] += value
            found += [Block(layer.tone, y(high), round(y(low) - y(high), 2))] if value else []
        return found

    return Bars(layers, list(map(blocks, stacks)), [(value, y(value)) for value in (0, top // 2, top)])


def compact(number: int) -> str:
    """Three digits at most, which is all that an estimate deserves."""
    rounded = float(f"{number:.3g}")
    size, unit = next(((size, unit) for size, unit in ((1e6, "M"), (1e3, "k")) if abs(rounded) >= size), (1, ""))
    return f"{rounded / size:g}{unit}".replace("-", "−")


def _rounded_up(value: int) -> int:
    candidates = (number * int(10**power) for power in count() for number in _ROUND_NUMBERS)
    return next(candidate for candidate in candidates if candidate >= value)
