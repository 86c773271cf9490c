"""A hash of what code says, which no formatter changes: not spacing, comments, quotes or optional brackets."""

import hashlib
import re
from collections.abc import Iterable

from tree_sitter import Node

from agentbrain.code.parsing import Parsed

# The tree's shape keeps what these mean.
_PUNCTUATION = frozenset(b"( ) { } , ; \\".split())
_STRING_NOISE = re.compile(rb"""\\?["'`]|\s""")


def of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def of_text(source: bytes) -> str:
    """For a file that we cannot parse: only spacing is ignored."""
    return of_bytes(b"".join(source.removeprefix(b"\xef\xbb\xbf").split()))


def of_nodes(parsed: Parsed, nodes: Iterable[Node]) -> str:
    return of_bytes(b"\n".join(_shape(parsed.source, node) for node in nodes))


def _shape(source: bytes, root: Node) -> bytes:
    """Tokens, in brackets wherever a node has several. It walks with a stack, as trees can be very deep."""
    stack: list[tuple[list[Node], list[bytes], bool]] = [([root], [], False)]
    while True:
        waiting, parts, is_bracketed = stack[-1]
        if not waiting:
            # One child stands for its parent, so `(x)` is `x`. But `f()` is not `f`.
            shape = b"(%b)" % b" ".join(parts) if len(parts) > 1 or (is_bracketed and not parts) else b"".join(parts)
            stack.pop()
            if not stack:
                return shape
            stack[-1][1].extend([shape] if shape else [])
            continue
        node = waiting.pop()
        kind = node.type
        if "comment" in kind or kind == "line_continuation":
            continue
        if "string" in kind and node.is_named:
            parts.append(b'"' + _STRING_NOISE.sub(b"", source[node.start_byte : node.end_byte]))
        elif children := node.children:
            stack.append((children[::-1], [], children[0].type in "({"))
        elif (token := b"".join(source[node.start_byte : node.end_byte].split())) and token not in _PUNCTUATION:
            parts.append(token.lower() if token[:1].isdigit() else token)
