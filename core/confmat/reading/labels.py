"""Which written values are the same class. Runs on the distinct values, after counting."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix, Indexes
from confmat.reading.options import ReadOptions
from confmat.reading.tally import Tally
from confmat.reading.values import BOOLEANS, as_number, folded, looks_missing, loose, natural_order, tidy
from confmat.text import counted, listed, quoted

Sizes = Mapping[str, float]
NOT_A_LABEL = -1


@dataclass(frozen=True)
class Spelling:
    labels: tuple[str, ...]
    truth: Mapping[str, str | None]
    prediction: Mapping[str, str | None]
    """The class of each written value, or None for a missing one."""
    findings: tuple[Finding, ...] = ()
    members: Mapping[str, frozenset[str]] | None = None
    """In a multi-label file each class is a set of labels, and these are its members."""
    ordered: tuple[str, ...] = field(default=())

    def codes(self, written: Mapping[str, str | None], values: Iterable[str], missing: int) -> Indexes:
        place: dict[str | None, int] = {label: index for index, label in enumerate(self.labels)}
        return np.array([place.get(written[value], missing) for value in values], dtype=np.int64)

    def matrix(self, tally: Tally) -> tuple[ConfusionMatrix, float]:
        """The counts, and how many rows were skipped for having no truth."""
        rows = self.codes(self.truth, tally.actual, NOT_A_LABEL)[tally.rows]
        columns = self.codes(self.prediction, tally.predicted, len(self.labels))[tally.columns]
        known = rows != NOT_A_LABEL
        matrix = ConfusionMatrix.from_indexes(self.labels, rows[known], columns[known], tally.counts[known])
        return replace(matrix, ordered=self.ordered), float(tally.counts[~known].sum())


def find_label(text: str, labels: Sequence[str]) -> str | None:
    """The class that a user means: as it is spelt, or else the only one spelt nearly so."""
    if text in labels:
        return text
    for key in (tidy, loose):
        alike = [label for label in labels if key(label) == key(text)]
        if len(alike) == 1:
            return alike[0]
    return None


def spell(tally: Tally, options: ReadOptions, names: Mapping[str, str], weka: bool = False) -> Spelling:
    actual = tally.actual_sizes()
    # What was predicted for a row with no truth does not make a class.
    clean = (lambda raw: raw if raw.strip() else "") if options.exact_labels else tidy
    if weka:
        clean = lambda raw: "" if (label := tidy(re.sub(r"^\s*\d+:", "", raw))) == "?" else label  # noqa: E731
    truth = {raw: clean(raw) for raw in tally.actual}
    prediction = {raw: clean(raw) for raw in tally.predicted}
    declared = [clean(label) for label in options.labels]

    missing = {"", *map(clean, options.missing)}
    if not options.exact_labels:
        classes = {label for label in truth.values() if label not in missing and not looks_missing(label)}
        if classes and all(as_number(label) is not None or label.casefold() in BOOLEANS for label in classes):
            missing |= {label for label in (*truth.values(), *prediction.values()) if looks_missing(label)} - {
                *declared
            }
            _unify_booleans(truth, prediction, classes)
    order = {name: natural_order(value) for value, name in names.items()}
    for side in (truth, prediction):
        side.update({raw: "" if label in missing else names.get(label, label) for raw, label in side.items()})

    true_labels = set(truth.values()) - {""}
    declared = [
        find_label(label, tuple(true_labels)) or label if label not in true_labels else label for label in declared
    ]
    has_truth = np.array([bool(truth[raw]) for raw in tally.actual], dtype=bool)[tally.rows]
    predicted = replace(tally, counts=tally.counts * has_truth).predicted_sizes()
    respelt = {} if options.exact_labels else _respellings(prediction.values(), true_labels | {*declared})
    merged = sum(size for raw, size in predicted.items() if prediction[raw] in respelt)
    prediction = {raw: respelt.get(label, label) for raw, label in prediction.items()}

    answered = {prediction[raw] for raw, size in predicted.items() if size} - {""}
    rest = sorted(
        (true_labels | answered) - {*declared},
        key=lambda label: (
            label not in true_labels and as_number(label) is None,
            order.get(label) or natural_order(label),
        ),
    )
    labels = tuple(dict.fromkeys([*declared, *rest]))
    _check_shared({truth[raw] for raw, size in actual.items() if size} - {""}, answered, declared)
    findings = [*_merged(respelt, merged), *_similar(labels), *_missing_like(labels, declared)]
    return Spelling(
        labels,
        {raw: label or None for raw, label in truth.items()},
        {raw: label or None for raw, label in prediction.items()},
        tuple(findings),
        ordered=tuple(declared) if not rest else (),
    )


def _unify_booleans(truth: dict[str, str], prediction: dict[str, str], classes: set[str]) -> None:
    """True, TRUE and 1 are one class, spelt as the truth spells it."""

    def bit(label: str) -> str:
        return BOOLEANS.get(label.casefold(), label)

    if not {bit(label) for label in classes} <= {"0", "1"}:
        return
    spellings = sorted(classes, key=lambda label: (label.isdigit(), not label.istitle(), label.isupper()))
    style = spellings[0]
    words = {"1": "true", "0": "false"}
    shown = {
        value: value
        if style.isdigit()
        else word.title()
        if style.istitle()
        else word.upper()
        if style.isupper()
        else word
        for value, word in words.items()
    }
    for side in (truth, prediction):
        side.update({raw: shown.get(bit(label), label) for raw, label in side.items()})


def _respellings(answers: Iterable[str], classes: set[str]) -> dict[str, str]:
    strangers = set(answers) - classes - {""}
    alike = defaultdict(list)
    for label in classes if strangers else ():
        alike[folded(label)].append(label)
    return {answer: found[0] for answer in sorted(strangers) if len(found := alike[folded(answer)]) == 1}


def _check_shared(truths: set[str], answers: set[str], declared: Sequence[str]) -> None:
    def some(labels: set[str]) -> str:
        return listed(sorted(labels, key=natural_order), 4)

    if declared and truths and truths.isdisjoint(declared):
        raise InputError(
            f"--labels lists {listed(declared)}, but the truth holds {some(truths)}."
            " --labels orders the classes as the file spells them; --names renames them."
        )
    if truths and answers and truths.isdisjoint(answers) and not truths | answers <= {*declared}:
        raise InputError(
            f"The truth ({some(truths)}) and the predictions ({some(answers)}) share no label. If one side is class"
            " numbers, give their names with --names. If every prediction really is wrong, list all with --labels."
        )


def _merged(respelt: Mapping[str, str], rows: float) -> Iterator[Finding]:
    if rows:
        examples = ", ".join(f"{quoted(answer)} as {quoted(label)}" for answer, label in list(respelt.items())[:3])
        text = f"{counted(rows, 'prediction')} took the truth's spelling: {examples}. --exact-labels keeps them apart."
        yield Finding("merged-spellings", text)


def similar_groups(labels: Iterable[str]) -> list[list[str]]:
    """Classes that differ only in letter case, spacing, joining marks or the order of their parts."""
    alike = defaultdict(list)
    for label in labels:
        key = label if label.isdigit() and label.isascii() else folded(label)
        if not key.isdigit() and as_number(key) is None:
            key = "|".join(
                sorted(re.sub(r"(?<=\w)[\s_.-]+(?=\w)", "", part.strip()) for part in re.split("[|;,]", key))
            )
        alike[key].append(label)
    return [group for group in alike.values() if len(group) > 1]


def _similar(labels: Sequence[str]) -> Iterator[Finding]:
    if groups := similar_groups(labels):
        more = f", as do {counted(len(groups) - 1, 'more group')}" if len(groups) > 1 else ""
        yield Finding("similar-labels", f"{listed(groups[0])} look alike but count as different classes{more}.")


def _missing_like(labels: Sequence[str], declared: Sequence[str]) -> Iterator[Finding]:
    if found := [label for label in labels if looks_missing(label) and label not in declared]:
        verb = "is counted as a label" if len(found) == 1 else "are counted as labels"
        yield Finding("missing-like-label", f"{listed(found)} {verb}. If that means no value, name it with --missing.")
