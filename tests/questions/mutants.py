"""Small mechanical changes to a solution, of the kinds that people make by mistake."""

import ast
import copy
import re

OPERATORS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
PAIRS = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("sin", "cos"),
    ("log", "log2"),
    ("zeros", "ones"),
    ("sum", "mean"),
]
NAMES = {a: b for pair in PAIRS for a, b in (pair, pair[::-1])} | {"float": "int"}
MAKES_AN_ARRAY = re.compile(r"np\.(array|zeros|zeros_like|ones|eye)")


def changed(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def changes(node):
    """What this one node might have been instead."""
    match node:
        case ast.Compare(ops=ops):
            for n, op in enumerate(ops):
                for other in OPERATORS.get(type(op), []):
                    yield changed(node, ops=[*ops[:n], other(), *ops[n + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            for other in OPERATORS.get(type(op), []):
                yield changed(node, op=other())
            if isinstance(node, ast.AugAssign):
                yield ast.Assign([node.target], node.value, lineno=0)
        case ast.UnaryOp(operand=inner) | ast.Attribute(attr="T", value=inner):
            yield inner
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Slice():
            for end in ("lower", "upper"):
                if getattr(node, end):
                    yield changed(node, **{end: None})
        case ast.Name(id=name) if name in NAMES and name != "sum":
            yield changed(node, id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(node, attr=NAMES[name])
        case ast.Expr(value=ast.Call()) | ast.Delete():
            yield ast.Pass()
        case ast.Call(func=function, args=arguments, keywords=keywords):
            for keyword in keywords:
                if keyword.arg != "strict":  # which guards, and changes no result
                    rest = [other for other in keywords if other is not keyword]
                    yield changed(node, keywords=rest)
            if MAKES_AN_ARRAY.fullmatch(ast.unparse(function)) and not keywords:
                yield changed(node, keywords=[ast.keyword("dtype", ast.Name("int"))])
            if ast.unparse(function) == "range":
                end = min(1, len(arguments) - 1)
                for step in (ast.Add, ast.Sub):
                    moved = ast.BinOp(arguments[end], step(), ast.Constant(1))
                    bounds = [*arguments[:end], moved, *arguments[end + 1 :]]
                    yield changed(node, args=bounds)


def variants(node):
    """Every copy of the tree with one node changed."""
    if re.match(r"print\(|strict=", ast.unparse(node)):  # neither makes a result
        return
    yield from changes(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (changed(node, **{field: other}) for other in variants(value))
        for n, item in enumerate(value if isinstance(value, list) else []):
            for other in variants(item) if isinstance(item, ast.AST) else ():
                yield changed(node, **{field: [*value[:n], other, *value[n + 1 :]]})


def mutants(source):
    """Each mutant's source, by its changed line. For a lost line, "without" that."""
    tree = ast.parse(source)
    before, found = ast.unparse(tree).splitlines(), {}
    for mutant in map(ast.unparse, variants(tree)):
        for old, new in zip(before, mutant.splitlines(), strict=True):
            if old != new:
                label = (
                    f"without {old.strip()}" if new.strip() == "pass" else new.strip()
                )
                found[label + " (again)" * (label in found)] = mutant
    return found
