"""The questions that the command line and the Python API can ask, by name."""

from __future__ import annotations

from confmat.analysis.causes import questions
from confmat.analysis.causes.find import find_causes
from confmat.analysis.results import Results
from confmat.errors import InputError, Option
from confmat.explain.causes import Causes
from confmat.reading.labels.spellings import find_label
from confmat.text import listed

KINDS = ("errors", "misses", "false-alarms", "broken")


def ask(
    results: Results, of: str = "errors", cell: tuple[str, str] | None = None, other: Results | str | None = None
) -> Causes:
    """The causes of one kind of error, or of one cell, where "" stands for no prediction.

    With "broken", `other` is the later model, as `pair_to_compare` takes it.
    """
    of = of.replace("_", "-").replace(" ", "-")
    if of not in KINDS:
        raise InputError(Option("of"), f" must be {listed(KINDS, last='or')}.")
    if cell is not None and of != "errors":
        raise InputError("Ask one question at a time: ", Option("cell"), " or ", Option("of"), ".")
    if of == "broken":
        return _broken(results, other)
    if cell is not None:
        actual, predicted = (find_label(text, results.matrix.labels) or text for text in cell)
        return find_causes(results, questions.cell(results, actual, predicted or None))
    if of == "errors":
        return find_causes(results)
    return find_causes(results, questions.misses(results) if of == "misses" else questions.false_alarms(results))


def _broken(results: Results, other: Results | str | None) -> Causes:
    from confmat.analysis.comparison import Comparison, pair_to_compare
    from confmat.analysis.contenders import contenders

    if other is None and len(contenders(results)) < 2:
        raise InputError("Broken cases need two models: the earlier one first, and then the later one.")
    comparison = Comparison(*pair_to_compare(results, other))
    return find_causes(comparison.second.results, questions.broken(comparison))
