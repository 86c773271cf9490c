"""The definitions in a corpus according to other programs: Python's `ast`, the TypeScript compiler and ctags."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from corpora import run

# What ctags lists that is no definition: imports, locals, parameters, labels and made-up names.
NOT_DEFINITIONS = {"package", "packageName", "local", "parameter", "label", "header", "heredoc", "library", "script"}


class Known(NamedTuple):
    path: str
    name: str
    line: int
    signature: str = ""


def known_definitions(folder: Path, files: list[str], tools: Path) -> list[Known]:
    if files[0].endswith(".py"):
        return [known for file in files for known in python_definitions(file, (folder / file).read_text("utf-8"))]
    if files[0].endswith((".ts", ".js")):
        script = Path(__file__).with_name("typescript_definitions.js").resolve()
        output = run(folder, "node", script, tools / "node_modules/typescript", *files)
        return [Known(**json.loads(line)) for line in output.splitlines()]
    options = ["--output-format=json", "--fields=+nSKZ", "--extras=-{anonymous}", "--kinds-C=+p", "--kinds-C++=+p", "-f-"]
    tags = [json.loads(line) for line in run(folder, "ctags", "--sort=no", *options, *files).splitlines()]
    return [
        Known(tag["path"], tag["name"], tag["line"], tag.get("signature", ""))
        for tag in tags
        if tag["kind"] not in NOT_DEFINITIONS and not is_local(tag)
    ]


def is_local(tag: dict[str, str]) -> bool:
    """The Kotlin parser lists local variables and lambdas too."""
    return tag["path"].endswith(".kt") and (
        tag["name"] == "<lambda>" or (tag["kind"] in ("constant", "variable") and tag.get("scopeKind") == "method")
    )


def python_definitions(path: str, source: str) -> Iterator[Known]:
    lines = source.split("\n")

    def visit(node: ast.AST, in_function: bool) -> Iterator[Known]:
        for child in ast.iter_child_nodes(node):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function or isinstance(child, ast.ClassDef):
                first = child.body[0]
                end = min([first.lineno, *(decorator.lineno for decorator in getattr(first, "decorator_list", []))])
                header = "\n".join(lines[child.lineno - 1 : end - 1])
                yield Known(path, child.name, child.lineno, header)
                yield from visit(child, is_function)
            elif isinstance(child, ast.Assign | ast.AnnAssign):
                targets = child.targets if isinstance(child, ast.Assign) else [child.target]
                names = [target for target in targets if isinstance(target, ast.Name) and not in_function]
                yield from (Known(path, name.id, name.lineno) for name in names)
            else:
                is_script = isinstance(child, ast.If) and "__name__" in ast.unparse(child.test)
                yield from visit(child, in_function or is_script)

    return visit(ast.parse(source), False)
