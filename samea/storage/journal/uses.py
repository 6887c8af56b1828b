"""What a function uses from the top of its own file: constants, helpers and classes, by their source.

Their values would not do: a start time or a count of calls differs in every run of the same script.
"""

import ast
import dis
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType

from samea.support.labels import bare, file_of


def uses(code: CodeType, owner: str | None) -> dict[str, str]:
    """The source of each name that the code reaches, at any remove. `owner` is the class whose method it is."""
    bindings = defaultdict(list)
    for statement in file_of(code).body:
        for bound in _bound(statement):
            bindings[bound].append(statement)
    found: dict[str, str] = {}
    wanted = [*_reads(code), owner or ""]
    while wanted:
        if (name := wanted.pop()) in bindings and name not in found:
            found[name] = "\n".join(map(bare, bindings[name]))
            wanted += _reads(compile(found[name], code.co_filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT))
    return found


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]


def _reads(code: CodeType) -> Iterator[str]:
    """Global names only: a local one may be spelt like the script's result or its budget."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _reads(constant)
