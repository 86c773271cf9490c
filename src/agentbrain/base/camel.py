"""Records as JSON with camelCase names, which is how tasks are published."""

import re
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any


def camel_json(value: Any) -> Any:
    """Only the names of records' fields change, never the keys of a dict."""
    if is_dataclass(value):
        return {_camel(field.name): camel_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Fraction):
        return str(value)
    if isinstance(value, dict):
        return {key: camel_json(item) for key, item in value.items()}
    return list(map(camel_json, value)) if isinstance(value, list | tuple) else value


def _camel(name: str) -> str:
    return re.sub("_(.?)", lambda found: found[1].upper(), name)
