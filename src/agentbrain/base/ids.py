"""Ids: random for what is new, derived from content for what must exist once."""

import hashlib
import json
import os


def new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(8).hex()}"


def content_id(prefix: str, *content: object) -> str:
    return f"{prefix}_{digest(*content)[:16]}"


def digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]
