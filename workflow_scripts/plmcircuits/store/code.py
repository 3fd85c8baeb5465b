"""A digest of the code that a module runs, blind to comments, docstrings and layout. It imports nothing."""

import ast
from functools import cache
from pathlib import Path

from plmcircuits.files import digests

PACKAGE = Path(__file__).parents[1]


def source_of(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


def _is_inert(node: object, parent: ast.AST) -> bool:
    """A docstring, or the empty text that some Pythons put in an f-string."""
    if isinstance(parent, ast.JoinedStr):
        return isinstance(node, ast.Constant) and node.value == ""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _outline(node: object) -> object:
    """The syntax tree as plain data. `ast.unparse` and `ast.dump` differ between the host's Python and the image's."""
    if not isinstance(node, ast.AST):
        return repr(node)
    fields: list[object] = [type(node).__name__]
    for name, value in ast.iter_fields(node):
        children = [child for child in value if not _is_inert(child, node)] if isinstance(value, list) else [value]
        if value is not None and children:
            fields.append([name, *map(_outline, children)])
    return fields


@cache
def _parse(module: str) -> tuple[str, frozenset[str]]:
    """A module's own digest, and our modules that it imports. A file beside it that it names counts as its code."""
    path = source_of(module)
    tree = ast.parse(path.read_bytes())
    beside = {file.name: file for file in path.parent.iterdir() if file.is_file()}
    names, data = set(), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value in beside:
            data[node.value] = digests.of_path(beside[node.value])
    ours = frozenset(name for name in names if name.startswith("plmcircuits.") and source_of(name).exists())
    return digests.of_value([_outline(tree), data])[:16], ours


def module_digests(module: str) -> dict[str, str]:
    """The digest of the module and of each of our modules that it reaches through imports."""
    found: dict[str, str] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) not in found:
            found[name], imports = _parse(name)
            pending += imports
    return dict(sorted(found.items()))


def code_digest(module: str) -> str:
    return digests.of_value(module_digests(module))
