"""An answer as the runs of tokens that stay when its names and comments are changed."""

import ast
import re

from course_utils.grading.definitions import parse

RUN = 10  # tokens
TOKEN = re.compile(r"""\w+|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\S""")

Run = tuple[str, ...]


def runs_in(code: str) -> set[Run]:
    """Empty, if the code is not Python.

    >>> one = runs_in("def f(a):\\n    return [x + 1 for x in a if x]  # mine")
    >>> one == runs_in("def f(b: list):\\n  'Ours.'\\n  return [y+1 for y in b if y]")
    True
    """
    try:
        tree = parse(code)
        own = _own_names(tree)
        text = ast.unparse(_Bare().visit(tree))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    tokens = ["."]
    for token in TOKEN.findall(text):
        tokens.append("_" if token in own and tokens[-1] != "." else token)
    return {tuple(tokens[n : n + RUN]) for n in range(1, len(tokens) - RUN + 1)}


def _own_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
    return names


class _Bare(ast.NodeTransformer):
    """Takes out what can be added or dropped with no thought."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_print = getattr(getattr(node.value, "func", None), "id", "") == "print"
        return None if is_print or isinstance(node.value, ast.Constant) else node

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.Assign([node.target], node.value, lineno=0)
