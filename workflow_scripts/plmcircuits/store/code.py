"""A digest of the code that a module runs, blind to comments, docstrings and layout. It imports nothing."""

import ast
from functools import cache
from pathlib import Path

from plmcircuits.files import digests

PACKAGE = Path(__file__).parents[1]


def source_of(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


class _Undocumented(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _parse(module: str) -> tuple[str, frozenset[str]]:
    """A module's own digest, and our modules that it imports. A file beside it that it names counts as its code."""
    path = source_of(module)
    tree = _Undocumented().visit(ast.parse(path.read_bytes()))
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
    return digests.of_value([ast.unparse(tree), data])[:16], ours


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
