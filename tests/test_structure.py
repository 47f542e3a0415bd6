"""Limits on the shape of the source that ruff and the import contracts cannot state."""

import ast
from pathlib import Path

import grimp
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

ROOT = Path(__file__).parent.parent
FOLDERS = {"confmat": ROOT / "core" / "confmat", "confmat_tui": ROOT / "tui" / "confmat_tui"}
MOST_MODULES_IN_A_CIRCLE = 4
MOST_BRANCHES = 20

STATEMENTS = (ast.If, ast.IfExp, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.match_case, ast.Assert)


def circles(imports):
    """The sets of modules that all reach each other, given pairs of importer and imported."""
    modules = sorted({module for pair in imports for module in pair})
    places = {module: place for place, module in enumerate(modules)}
    rows, columns = zip(*((places[importer], places[imported]) for importer, imported in imports), strict=True)
    graph = coo_array(([1] * len(rows), (rows, columns)), shape=(len(modules), len(modules)))
    count, groups = connected_components(graph, connection="strong")
    found = [[module for module, own in zip(modules, groups, strict=True) if own == group] for group in range(count)]
    return [circle for circle in found if len(circle) > 1]


def branches(function):
    """One for the function, and one for each decision in it, including `and`, `or` and comprehensions."""
    count = 1
    for node in ast.walk(function):
        if isinstance(node, STATEMENTS):
            count += 1
        elif isinstance(node, ast.BoolOp):
            count += len(node.values) - 1
        elif isinstance(node, ast.comprehension):
            count += 1 + len(node.ifs)
    return count


@pytest.mark.parametrize("package", sorted(FOLDERS))
def test_no_large_circle_of_imports(package):
    """The graph includes imports inside functions and imports for types."""
    graph = grimp.build_graph(package, cache_dir=None)
    imports = [(module, other) for module in graph.modules for other in graph.find_modules_directly_imported_by(module)]
    assert [circle for circle in circles(imports) if len(circle) > MOST_MODULES_IN_A_CIRCLE] == []


def test_no_function_has_too_many_branches():
    paths = [path.relative_to(ROOT).as_posix() for folder in FOLDERS.values() for path in folder.rglob("*.py")]
    counts = {
        f"{path}:{node.lineno} {node.name}": branches(node)
        for path in paths
        for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8")))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    }
    assert counts
    assert {name: count for name, count in counts.items() if count > MOST_BRANCHES} == {}


def test_the_measures_see_what_they_should():
    assert circles([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]) == [["a", "b", "c"]]
    assert branches(ast.parse("def f(a, b): return [x for x in a if x] if a and b else None")) == 5
