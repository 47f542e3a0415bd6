"""Several counted matrices in one file. Like runs stacked in a table, they are shown one at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from confmat.errors import InputError, Option, did_you_mean
from confmat.finding import Finding
from confmat.reading.crosstab.counted import CountedMatrix
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.dataset.runs import ALL, kind_of_names, opening_name
from confmat.reading.table.pair_counts import PairCounts
from confmat.text import listed, quoted


def count_several(found: CountedMatrix, asked: str | None, count: Callable[[CountedMatrix], Dataset]) -> Dataset:
    """The dataset of the matrix that is `asked` for, or else of the one to open on. It leads to the others."""
    matrices = {each.caption: each for each in found.each if each.tally.counts.any()} or {found.caption: found.each[0]}
    captions = tuple(matrices)

    @cache
    def counted(caption: str) -> Dataset:
        matrix = matrices.get(caption) or _pooled(list(matrices.values()))
        dataset = count(replace(matrix, findings=found.findings))
        findings = (_finding(caption, captions), *dataset.findings)
        return replace(dataset, findings=findings, run=caption, captions=captions, open_matrix=open_matrix)

    def open_matrix(name: str) -> Dataset:
        return counted(_named(name, captions))

    if asked is not None:
        return open_matrix(asked)
    are_folds = kind_of_names(captions) is None and _have_the_same_classes(found.each)
    return counted(ALL if are_folds else opening_name(captions))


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
    if shown not in captions:
        text = f"These counts add up the file's {len(captions):,} matrices: {others}. --run NAME shows one."
    else:
        text = f"This is {quoted(shown)}, one of {len(captions):,} matrices in the file, with {others}."
        text += " --run NAME shows another."
    return Finding("several-models", text)
