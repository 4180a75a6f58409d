"""Finds, in a function's source, the variables that cannot affect a later iteration.

Where the source is missing, or is not what runs, there are none.
"""

import ast
import linecache
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import CodeType

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_PLAIN = (
    *(ast.Name, ast.Constant, ast.Tuple, ast.JoinedStr, ast.FormattedValue, ast.expr_context),
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop),
)
_PARTIAL = (ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.LShift, ast.RShift)


def dead_at_loop(code: CodeType, line: int) -> frozenset[str]:
    """Those that the body of the `for` on that line sets before it reads them, or leaves alone."""
    return _dead_at_loop(code, line, _source(code))


def only_counted(code: CodeType) -> frozenset[str]:
    """Of its locals and cells, those that are read only to update themselves, or to be printed."""
    return _only_counted(code, _source(code))


def _source(code: CodeType) -> str:
    linecache.checkcache(code.co_filename)
    return "".join(linecache.getlines(code.co_filename))


@lru_cache(maxsize=256)
def _dead_at_loop(code: CodeType, line: int, source: str) -> frozenset[str]:
    function = _outermost(code, source)
    if function is None or not code.co_name.isidentifier():
        return frozenset()
    for node in ast.walk(function):
        if isinstance(node, ast.For) and node.lineno <= line <= (node.iter.end_lineno or 0):
            exposed: set[str] = set()
            _scan(node.body, _bind(node.target, set(), exposed), exposed)
            # `super()` reads the first argument without naming it.
            return frozenset(() if "super" in exposed else _names(function) - exposed)
    return frozenset()


def _scan(statements: Sequence[ast.stmt], assigned: set[str], exposed: set[str]) -> set[str]:
    """Adds to `exposed` what may be read before it is set, and gives what is surely set after."""
    for statement in statements:
        match statement:
            case ast.Assign(targets, value):
                exposed |= _names(value) - assigned
                for target in targets:
                    assigned = _bind(target, assigned, exposed)
            case ast.For(target, source, body, otherwise):
                exposed |= _names(source) - assigned
                _scan(body, _bind(target, assigned, exposed), exposed)
                _scan(otherwise, assigned, exposed)
            case ast.If(test, body, otherwise):
                exposed |= _names(test) - assigned
                assigned = _scan(body, assigned, exposed) & _scan(otherwise, assigned, exposed)
            case ast.With(items, body):
                exposed |= _names(*items) - assigned
                _scan(body, assigned, exposed)  # An exception may cut it short.
            case _:
                exposed |= _names(statement) - assigned
    return assigned


def _bind(target: ast.expr, assigned: set[str], exposed: set[str]) -> set[str]:
    if isinstance(target, ast.Name):
        return assigned | {target.id}
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            assigned = _bind(each, assigned, exposed)
    else:
        exposed |= _names(target) - assigned
    return assigned


@lru_cache(maxsize=256)
def _only_counted(code: CodeType, source: str) -> frozenset[str]:
    function = _outermost(code, source)
    if function is None or _names(function) & {"locals", "vars", "eval", "exec"}:
        return frozenset()
    read: set[str] = set()
    catches = any(isinstance(node, ast.Try | ast.With) for node in ast.walk(_compiled(source)[0]))
    waiting: list[ast.AST] = [function]
    prints = _has_builtin_print(source)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            read.add(node.id)
        elif _is_update(node) or (prints and _only_prints(node)):
            read |= _may_raise(node) if catches else set()
        else:
            if isinstance(node, ast.AugAssign):
                read |= _names(node.target)
            waiting += ast.iter_child_nodes(node)
    return frozenset(_names(function) - read)


def _may_raise(statement: ast.AST) -> set[str]:
    """The variables whose values decide whether it raises an error, which the body may catch."""
    names: set[str] = set()
    for node in ast.walk(statement):
        match node:
            case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
                if isinstance(operator, ast.Pow):
                    names |= _names(left)
                if isinstance(operator, _PARTIAL):
                    names |= _names(right)
    return names


def _is_update(node: ast.AST) -> bool:
    match node:
        case ast.AugAssign(ast.Name(name), _, value) | ast.Assign([ast.Name(name)], value):
            return _is_plain([value]) and _names(value) <= {name}
    return False


def _only_prints(node: ast.AST) -> bool:
    match node:
        case ast.If(test, body, otherwise):
            return _is_plain([test]) and all(map(_only_prints, body + otherwise))
        case ast.Expr(ast.Call(ast.Name("print"), arguments, keywords)):
            streams = {ast.unparse(each.value) for each in keywords if each.arg in ("file", None)}
            options = [each.value for each in keywords if each.arg != "file"]
            return streams <= {"sys.stdout", "sys.stderr"} and _is_plain(arguments + options)
    return False


def _is_plain(expressions: Iterable[ast.expr]) -> bool:
    return all(isinstance(node, _PLAIN) for each in expressions for node in ast.walk(each))


@lru_cache(maxsize=16)
def _has_builtin_print(source: str) -> bool:
    """Whether the file does nothing with that name but call it."""
    nodes = list(ast.walk(_compiled(source)[0]))
    calls = {node.func for node in nodes if isinstance(node, ast.Call)}
    fields = ("id", "name", "asname", "arg")
    return all(n in calls for n in nodes if any(getattr(n, f, "") == "print" for f in fields))


def _names(*trees: ast.AST) -> set[str]:
    names = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
    return names


def _outermost(code: CodeType, source: str) -> ast.AST | None:
    """The function that holds this code, and so all that shares its variables."""
    tree, codes = _compiled(source)
    if code not in codes:
        return None
    for node in ast.walk(tree):  # Breadth first.
        if isinstance(node, _FUNCTIONS):
            first = min(each.lineno for each in (node, *node.decorator_list))
            if first <= code.co_firstlineno <= (node.end_lineno or 0):
                return node
    return None


@lru_cache(maxsize=16)
def _compiled(source: str) -> tuple[ast.Module, frozenset[CodeType]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They were given when the file was loaded.
            module = compile(source, "", "exec", dont_inherit=True)
            return ast.parse(source), frozenset(_nested(module))
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], []), frozenset()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
