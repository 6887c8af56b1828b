"""Names for the user's objects that stay the same from one process to the next."""

import ast
import inspect
import linecache
import math
import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from types import CodeType
from typing import Any

import numpy as np

from samea.support.secret_finding import HIDDEN, held_by
from samea.support.secrets import digest, without

Label = str | int | float | bool | None

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def label(option: Any) -> Label:
    """What stands for the option of a choice in a file: the option itself if JSON has its type, else text."""
    text = unhidden_label(option)
    return without(held_by(option), text) if isinstance(text, str) and not isinstance(option, str) else text


def labels(options: Sequence[Any]) -> list[Label]:
    """Options that differ only in their secrets are told apart by a short digest."""
    plain = [label(option) for option in options]
    counts = Counter(plain)
    return [
        f"{text} #{digest(str(unhidden_label(option)))}" if counts[text] > 1 and HIDDEN in str(text) else text
        for option, text in zip(options, plain)
    ]


def unhidden_label(option: Any) -> Label:
    if isinstance(option, np.generic):
        option = option.item()
    if option is None or type(option) in (str, int, bool) or (type(option) is float and math.isfinite(option)):
        return option
    return _text(option)


def source(code: CodeType) -> str:
    """A function's source without comments, docstring or layout. For one typed at a prompt, its compiled form."""
    nodes = ast.walk(_file_of(code))
    functions = [node for node in nodes if isinstance(node, ast.Lambda | ast.FunctionDef) and _defines(node, code)]
    return "\n".join(map(_bare, functions)) or _compiled(code)


def _file_of(code: CodeType) -> ast.Module:
    """The file or notebook cell that the code came from, which is empty if it cannot be read."""
    linecache.checkcache(code.co_filename)
    try:
        return ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return ast.parse("")


def _bare(node: ast.AST) -> str:
    for part in ast.walk(node):
        if isinstance(part, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(part):
            part.body = part.body[1:] or [ast.Pass()]
    return ast.unparse(node)


def _text(option: Any) -> str:
    if isinstance(option, Enum):
        return f"{type(option).__name__}.{option.name}"
    if inspect.isfunction(option) and option.__name__ == "<lambda>":
        return source(option.__code__)
    if inspect.isroutine(option) or inspect.isclass(option):
        return option.__name__
    if isinstance(option, set | frozenset):  # Their order changes with the process's hash seed.
        return f"{{{', '.join(sorted(map(_text, option)))}}}"
    if type(option).__repr__ is object.__repr__:
        return ADDRESS.sub("", f"{type(option).__name__}({getattr(option, '__dict__', '')})")
    return ADDRESS.sub("", repr(option))


def _defines(node: ast.Lambda | ast.FunctionDef, code: CodeType) -> bool:
    """A lambda shares its line with whatever else is there, such as the budget, or another lambda."""
    if isinstance(node, ast.FunctionDef):
        first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first) == (code.co_name, code.co_firstlineno)
    starts = {(line, column) for line, _, column, end in code.co_positions() if end}
    return node.lineno == code.co_firstlineno and any(
        (getattr(part, "lineno", 0), getattr(part, "col_offset", 0)) in starts for part in ast.walk(node.body)
    )


def _compiled(code: CodeType) -> str:
    constants = [_compiled(each) if isinstance(each, CodeType) else _text(each) for each in code.co_consts]
    return f"{code.co_code.hex()} {code.co_names} {constants}"
