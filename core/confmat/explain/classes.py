"""What stands out among the classes: those far weaker than the rest, and pairs that are taken for each other."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from confmat.caching import cached_on_owner
from confmat.finding import Finding
from confmat.matrix import Floats
from confmat.metrics import Evidence, effective_rows
from confmat.metrics.outcomes import Tally
from confmat.text import counted, format_percent, format_value, quoted

FALSE_ALARMS = 0.05
"""The most that each finding's chance may be where all classes are alike, however many there are."""
WIDE_GAP = 0.2
"""A recall this far below the rest is weak."""
NARROW_GAP, MISS_FACTOR = 0.08, 2.5
"""Among more than two classes, so is one that is this far below and has this many times the misses."""
PAIR_SHARE, PAIR_FACTOR = 0.05, 1.5
"""A confused pair swaps this share of its rows, and this many times what its classes' errors would give by chance."""
_NAMED = 3

Check: TypeAlias = Callable[[Evidence], Iterable[Finding]]


@cached_on_owner
def _known(tally: Tally, check: Check) -> dict[bool, list[Finding]]:
    return {}


def _once_for_each_matrix(check: Check) -> Check:
    """These findings do not depend on the positive class, so a flip need not wait for them."""

    def cached(evidence: Evidence) -> list[Finding]:
        found, has_design = _known(evidence.tally, check), evidence.find_design is not None
        if has_design not in found:
            found[has_design] = list(check(evidence))
        return found[has_design]

    return cached


@_once_for_each_matrix
def weak_classes(evidence: Evidence) -> Iterator[Finding]:
    tally = evidence.tally.classes
    present = np.flatnonzero(tally.positives > 0)
    if len(present) < 2:
        return
    sizes, found = tally.positives[present], tally.tp[present]
    recalls, rest = found / sizes, (found.sum() - found) / np.maximum(sizes.sum() - sizes, 1e-300)
    # One huge and easy class must not make all the others look weak.
    usual = np.minimum(rest, np.sort(recalls)[len(present) // 2]) if len(present) > 2 else rest
    is_far = usual - recalls >= WIDE_GAP
    if len(present) > 2:
        is_far |= (usual - recalls >= NARROW_GAP) & (1 - recalls >= MISS_FACTOR * (1 - usual))
    if not is_far.any():
        return
    rows = effective_rows(evidence, "recall")[present]
    pooled = (rows * recalls + (rows.sum() - rows) * rest) / rows.sum()
    ratios = rows * _divergence(recalls, pooled) + (rows.sum() - rows) * _divergence(rest, pooled)
    # A class that is never predicted has a finding of its own.
    is_weak = is_far & (ratios >= np.log(len(present) / FALSE_ALARMS)) & (tally.predicted_positives[present] > 0)
    if not is_weak.any():
        return
    weak = np.flatnonzero(is_weak)[np.argsort(recalls[is_weak], kind="stable")]
    others = float(found[~is_weak].sum() / sizes[~is_weak].sum())
    named = [(quoted(evidence.members[present[at]]), format_value(recalls[at])) for at in weak[:_NAMED].tolist()]
    against = format_value(others)
    if len(weak) == 1:
        rest_name = "the rest" if len(present) > 2 else quoted(evidence.members[present[1 - weak[0]]])
        text = f"{named[0][0]} is far weaker than {rest_name}: its recall is {named[0][1]}, against {against}."
    else:
        worst = ", ".join(f"{name} {recall}" for name, recall in named) + (", …" if len(weak) > _NAMED else ".")
        text = f"{len(weak):,} classes are far weaker than the rest, whose recall is {against}: {worst}"
    yield Finding("weak-classes", text, float((others * sizes[weak] - found[weak]).sum()))


@_once_for_each_matrix
def confused_pairs(evidence: Evidence) -> Iterator[Finding]:
    matrix = evidence.matrix
    sizes, count = matrix.actual_totals, len(matrix)
    classes = np.count_nonzero(sizes)
    is_swap = (matrix.rows != matrix.columns) & (np.append(sizes, 0)[matrix.columns] > 0)
    if classes < 3 or not is_swap.any():
        return
    rows, columns, counts = matrix.rows[is_swap], matrix.columns[is_swap], matrix.counts[is_swap]
    # One of a confused pair's two cells holds at least half of its swaps.
    likely = counts >= PAIR_SHARE / 2 * (sizes[rows] + sizes[columns])
    pairs = np.sort((np.minimum(rows, columns) * count + np.maximum(rows, columns))[likely])
    if not len(pairs):
        return
    first, second = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], count)
    places = rows * count + columns
    errors, worth = np.bincount(rows, counts, count), effective_rows(evidence, "recall") / np.maximum(sizes, 1e-300)
    answers = np.where(sizes > 0, matrix.predicted_totals, 0)
    swaps, by_chance, trials, hits, due = np.zeros((5, len(first)))
    for actual, predicted in ((first, second), (second, first)):
        at = np.minimum(np.searchsorted(places, actual * count + predicted), len(places) - 1)
        taken = np.where(places[at] == actual * count + predicted, counts[at], 0)
        # By chance, a class's errors go to the others evenly, or as often as those are answered.
        share = np.maximum(answers[predicted] / np.maximum(answers.sum() - answers[actual], 1e-300), 1 / (classes - 1))
        swaps, by_chance = swaps + taken, by_chance + errors[actual] * share
        trials, hits = trials + errors[actual] * worth[actual], hits + taken * worth[actual]
        due = due + errors[actual] * worth[actual] * share
    shares = swaps / (sizes[first] + sizes[second])
    is_clear = trials * _divergence(hits / trials, due / trials) >= np.log(classes * (classes - 1) / 2 / FALSE_ALARMS)
    confused = np.flatnonzero(is_clear & (shares >= PAIR_SHARE) & (swaps >= PAIR_FACTOR * by_chance))
    if len(confused):
        worst = confused[swaps[confused].argmax()]
        text = _pair_text(evidence, int(first[worst]), int(second[worst]), swaps[confused])
        yield Finding("confused-pair", text, float(swaps[confused].sum()))


def _pair_text(evidence: Evidence, first: int, second: int, swaps: Floats) -> str:
    """`swaps` are the rows that each confused pair swaps. This pair swaps the most."""
    matrix = evidence.matrix
    if matrix.count(first, second) < matrix.count(second, first):
        first, second = second, first
    one, other = quoted(matrix.labels[first]), quoted(matrix.labels[second])
    if matrix.count(second, first) >= swaps.max() / 10:
        share = swaps.max() / (matrix.actual_totals[first] + matrix.actual_totals[second])
        text = f"{one} and {other} are taken for each other in {format_percent(share)} of their cases."
    else:
        share = matrix.count(first, second) / matrix.actual_totals[first]
        text = f"{one} is taken for {other} in {format_percent(share)} of its cases."
    correct = float(matrix.diagonal.sum())
    before, after = (format_percent(min(1, (correct + gain) / matrix.n)) for gain in (0, swaps.sum()))
    merged = "them" if len(swaps) == 1 else f"them and {counted(len(swaps) - 1, 'more such pair')}"
    least = "" if len(swaps) == 1 else "at least "  # Pairs that share a class would merge further cells.
    if before == after:
        return f"{text} Merging {merged} would remove {least}{counted(round(swaps.sum()), 'error')}."
    return f"{text} Merging {merged} would raise accuracy from {before} to {least}{after}."


def _divergence(seen: Floats, due: Floats) -> Floats:
    """The log likelihood ratio, for each trial, of a rate that is seen against one that is due.

    By Chernoff's bound, the chance of a rate so far off is at most e to the minus the ratio.
    """
    seen, due = (np.clip(rate, 1e-12, 1 - 1e-12) for rate in (seen, due))
    ratio: Floats = seen * np.log(seen / due) + (1 - seen) * np.log((1 - seen) / (1 - due))
    return ratio
