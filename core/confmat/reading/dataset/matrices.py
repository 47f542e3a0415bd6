"""Several counted matrices in one file: runs, which are shown one at a time, or one for each label."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from confmat.errors import InputError, Message, Option, did_you_mean
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix
from confmat.metrics.label_sets import SetMembers
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.dataset.findings import assumed_finding
from confmat.reading.dataset.runs import ALL, check_no_run_is_asked, kind_of_names, opening_name
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.pair_counts import PairCounts
from confmat.structs import replace
from confmat.text import listed, quoted

_ROWS = "(rows)"
_UNNAMED_PAIRS = (("0", "1"), ("positive", "negative"))


def are_labels(found: CountedMatrix, options: ReadOptions) -> bool:
    """Whether these are a 2×2 matrix for each label, as scikit-learn's multilabel_confusion_matrix gives.

    Those count the same rows, as models do. But models agree on how many rows are positive, and labels do not.
    """
    matrices = found.each
    if found.saved is not None:
        return True
    if options.multi_label == NONE or any(each.unpaired or each.labels not in _UNNAMED_PAIRS for each in matrices):
        return False
    tp, fn, fp, tn = np.array([_outcomes(each) for each in matrices]).T
    rows = tp + fn + fp + tn
    if np.ptp(rows) or not rows[0] or kind_of_names([each.caption for each in matrices]) != "model":
        return False
    # Models with names of their own may each have had another random split, so theirs must differ beyond chance.
    share = (tp + fn).mean() / rows[0]
    by_chance = 0 if _are_numbered(matrices) else 3 * np.sqrt(rows[0] * share * (1 - share))
    if options.multi_label or min(np.std(tp + fn), np.std(tp + fp)) > by_chance:
        return True
    # Each class against the rest, where the classes are of one size.
    return bool(len(matrices) > 2 and (tp + fn).sum() == rows[0] and fn.sum() == fp.sum())


def count_labels(name: str, found: CountedMatrix, options: ReadOptions, names: Mapping[str, str]) -> Dataset:
    """The multi-label dataset of a 2×2 matrix for each label."""
    check_no_run_is_asked(options.run)
    matrices = found.each
    is_numbered = _are_numbered(matrices)
    own = [str(place) if is_numbered else each.caption for place, each in enumerate(matrices)]
    labels = options.labels if is_numbered and options.labels else [names.get(label, label) for label in own]
    if len(set(labels)) != len(matrices):
        raise InputError(Option("labels"), f" must name {len(matrices)} different labels, one for each matrix.")
    counts = {label: _outcomes(each, bool(options.transpose)) for label, each in zip(labels, matrices, strict=True)}
    text = Message(
        f"Its {len(labels):,} matrices are read as one for each label. They do not say which labels came together,"
        " so there is no exact match, and averages have no interval. ",
        Option("multi_label", NONE),
        " opens them as models.",
    )
    findings = [*found.findings, Finding("multi-label", text)]
    if not found.oriented and options.transpose is None:
        findings.append(assumed_finding("Each was taken as [[TN, FP], [FN, TP]], as scikit-learn has it"))
    matrix = ConfusionMatrix.from_dense([_ROWS], [[sum(counts[labels[0]])]])
    members = SetMembers.of({_ROWS: frozenset(labels)}, labels)
    positive = found.saved.positive if found.saved else None
    return Dataset(name, matrix, 0, tuple(findings), {}, positive, members, label_counts=counts)


def _are_numbered(matrices: Sequence[CountedMatrix]) -> bool:
    """Whether they had no captions of their own."""
    return all(each.caption.endswith(f"#{place}") for place, each in enumerate(matrices, 1))


def _outcomes(matrix: CountedMatrix, transposed: bool = False) -> tuple[float, float, float, float]:
    """TP, FN, FP and TN."""
    tally = matrix.tally.transposed() if transposed else matrix.tally
    positive = matrix.positive or "1"
    cells = {
        (tally.actual[row] == positive, tally.predicted[column] == positive): float(count)
        for row, column, count in zip(tally.rows, tally.columns, tally.counts, strict=True)
    }
    tp, fn, fp, tn = (cells.get((truth, answer), 0.0) for truth in (True, False) for answer in (True, False))
    return tp, fn, fp, tn


def count_several(found: CountedMatrix, asked: str | None, count: Callable[[CountedMatrix], Dataset]) -> Dataset:
    """The dataset of the matrix that is `asked` for, or else of the one to open on. It leads to the others."""
    matrices = {each.caption: each for each in found.each if each.tally.counts.any()} or {found.caption: found.each[0]}
    total = _caption_of_the_total(matrices)
    captions = tuple(caption for caption in matrices if caption != total)

    @cache
    def counted(caption: str) -> Dataset:
        matrix = matrices.get(caption) or _pooled([matrices[each] for each in captions])
        dataset = count(replace(matrix, findings=found.findings))
        findings = (_finding(caption, captions), *dataset.findings)
        return replace(dataset, findings=findings, run=caption, captions=captions, open_matrix=open_matrix)

    def open_matrix(name: str) -> Dataset:
        return counted(ALL if name == total else _named(name, captions))

    if asked is not None:
        return open_matrix(asked)
    are_folds = kind_of_names(captions) is None and _have_the_same_classes(found.each)
    return counted(ALL if are_folds or total else opening_name(captions))


def _caption_of_the_total(matrices: Mapping[str, CountedMatrix]) -> str | None:
    """That of a matrix which is the sum of all the others."""
    largest = max(matrices, key=lambda caption: matrices[caption].tally.counts.sum())
    others = [matrix for caption, matrix in matrices.items() if caption != largest]
    if len(others) < 2 or sum(each.tally.counts.sum() for each in others) != matrices[largest].tally.counts.sum():
        return None
    return largest if sum(map(_cells, others), Counter()) == _cells(matrices[largest]) else None


def _cells(matrix: CountedMatrix) -> Counter[tuple[str, str]]:
    tally = matrix.tally
    pairs = (
        (tally.actual[row], tally.predicted[column]) for row, column in zip(tally.rows, tally.columns, strict=True)
    )
    return Counter(dict(zip(pairs, tally.counts.tolist(), strict=True)))


def _named(asked: str, captions: Sequence[str]) -> str:
    """The caption that a user means: in any letter case, or by one of its parts, as "test" in "SVM / test"."""
    wanted = asked.strip().casefold()
    same = [caption for caption in captions if caption.casefold() == wanted]
    if same or wanted == ALL:
        return asked if asked in same else next(iter(same), ALL)
    partly = [caption for caption in captions if wanted in caption.casefold().replace("#", "/ ").split(" / ")]
    if not partly:
        raise InputError(
            f"There is no matrix {quoted(asked)}.{did_you_mean(asked, captions)} ",
            Option("run"),
            f" takes {listed([ALL, *captions], 12, 'or')}.",
        )
    return opening_name(partly)


def _have_the_same_classes(matrices: Sequence[CountedMatrix]) -> bool:
    """Bare squares of different sizes do not say which classes the smaller ones lack."""
    return all(each.named for each in matrices) or len({each.labels for each in matrices}) == 1


def _pooled(matrices: Sequence[CountedMatrix]) -> CountedMatrix:
    if not _have_the_same_classes(matrices):
        raise InputError("Its matrices differ in size and do not name their classes, so they cannot be added up.")
    tallies = [each.tally for each in matrices]
    tally = PairCounts.of(
        [each.actual[row] for each in tallies for row in each.rows],
        [each.predicted[column] for each in tallies for column in each.columns],
        [count for each in tallies for count in each.counts],
    )
    labels = tuple(dict.fromkeys(label for each in matrices for label in each.labels))
    oriented = all(each.oriented for each in matrices)
    return replace(matrices[0], tally=tally, labels=labels, oriented=oriented)


def _finding(shown: str, captions: Sequence[str]) -> Finding:
    others = listed([caption for caption in captions if caption != shown], 3)
    shows = " shows another." if shown in captions else " shows one."
    if shown not in captions:
        text = f"These counts add up the file's {len(captions):,} matrices: {others}. "
    else:
        text = f"This is {quoted(shown)}, one of {len(captions):,} matrices in the file, with {others}. "
    return Finding("several-models", Message(text, Option("run", "NAME"), shows))
