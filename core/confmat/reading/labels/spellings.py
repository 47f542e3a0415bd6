"""Which written values are the same class. Runs on the distinct values, after counting."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.matrix import ConfusionMatrix, Indexes
from confmat.reading.options import ReadOptions
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.values import BOOLEANS, as_number, folded, looks_missing, match_key, natural_order, normalize
from confmat.text import counted, listed, quoted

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

    def matrix(self, tally: PairCounts) -> tuple[ConfusionMatrix, float]:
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
    for key in (normalize, match_key):
        alike = [label for label in labels if key(label) == key(text)]
        if len(alike) == 1:
            return alike[0]
    return None


def settle_labels(tally: PairCounts, options: ReadOptions, names: Mapping[str, str], weka: bool = False) -> Spelling:
    clean = _as_written if options.exact_labels else _without_weka_prefix(tally) if weka else normalize
    truth = {raw: clean(raw) for raw in tally.actual}
    prediction = {raw: clean(raw) for raw in tally.predicted}
    declared = [clean(label) for label in options.labels]
    missing = {"", *map(clean, options.missing)}
    if not options.exact_labels:
        classes = {label for label in truth.values() if label not in missing and not looks_missing(label)}
        if classes and all(as_number(label) is not None or label.casefold() in BOOLEANS for label in classes):
            missing |= set(filter(looks_missing, (*truth.values(), *prediction.values()))) - {*declared}
        _unify_booleans(truth, prediction, classes)
    for side in (truth, prediction):
        side.update({raw: "" for raw, label in side.items() if label in missing})
    if names:
        _check_names({*truth.values(), *prediction.values()} - {""}, names)
        for side in (truth, prediction):
            side.update({raw: names.get(label) or names.get(_bit(label), label) for raw, label in side.items()})
        declared = [names.get(label, label) for label in declared]

    true_labels = set(truth.values()) - {""}
    declared = _as_the_truth_spells(declared, true_labels)
    # What was predicted for a row with no truth does not make a class.
    has_truth = np.array([bool(truth[raw]) for raw in tally.actual], dtype=bool)[tally.rows]
    predicted = replace(tally, counts=tally.counts * has_truth).predicted_sizes()
    respelt = {} if options.exact_labels else _respellings(prediction.values(), true_labels | {*declared})
    merged = sum(size for raw, size in predicted.items() if prediction[raw] in respelt)
    prediction = {raw: respelt.get(label, label) for raw, label in prediction.items()}

    answered = {prediction[raw] for raw, size in predicted.items() if size} - {""}
    _check_shared({truth[raw] for raw, size in tally.actual_sizes().items() if size} - {""}, answered, declared)
    rest = _in_order((true_labels | answered) - {*declared}, true_labels, names)
    labels = tuple(dict.fromkeys([*declared, *rest]))
    return Spelling(
        labels,
        {raw: label or None for raw, label in truth.items()},
        {raw: label or None for raw, label in prediction.items()},
        (*_merged(respelt, merged), *_similar(labels), *_missing_like(labels, declared)),
        ordered=() if rest else tuple(dict.fromkeys(declared)),
    )


def _as_written(raw: str) -> str:
    return raw if raw.strip() else ""


def _without_weka_prefix(tally: PairCounts) -> Callable[[str], str]:
    def bare(raw: str) -> str:
        label = normalize(re.sub(r"^\s*'?\d+:", "", raw).strip().strip("'"))
        return "" if label == "?" else label

    # Weka cuts long names short, and then only the prefix tells them apart.
    uses = Counter(bare(raw) for raw in {raw.strip() for raw in (*tally.actual, *tally.predicted)})
    return lambda raw: normalize(raw) if bare(raw) and uses[bare(raw)] > 1 else bare(raw)


def _as_the_truth_spells(declared: Sequence[str], true_labels: set[str]) -> list[str]:
    free = defaultdict(list)
    for label in true_labels - {*declared} if declared else ():
        free[match_key(label)].append(label)
    return [
        alike[0] if label not in true_labels and len(alike := free[match_key(label)]) == 1 else label
        for label in declared
    ]


def _in_order(labels: set[str], true_labels: set[str], names: Mapping[str, str]) -> list[str]:
    """Named classes keep the order of their values, and invented words come last."""
    value_of = {name: value for value, name in names.items()}
    return sorted(
        labels,
        key=lambda label: (
            label not in true_labels and as_number(label) is None,
            natural_order(value_of.get(label) or label),
        ),
    )


def _check_names(labels: set[str], names: Mapping[str, str]) -> None:
    by_line = list(names) == [str(place) for place in range(len(names))]
    if by_line and str(len(names)) in labels and "0" not in labels:
        raise InputError(
            f"--names has {len(names)} names, for the classes 0 to {len(names) - 1}, but these run to {len(names)}."
            " Write each name after its class, as in 1,cat."
        )


def _bit(label: str) -> str:
    return BOOLEANS.get(label.casefold(), label)


def _unify_booleans(truth: dict[str, str], prediction: dict[str, str], classes: set[str]) -> None:
    """True, TRUE and 1 are one class, spelt as the truth spells it."""
    words = [label for label in classes if label.casefold() in BOOLEANS]
    only_bits = bool(classes) and {_bit(label) for label in classes} <= {"0", "1"}
    if not (words or only_bits):
        return
    style = min(words, key=lambda word: (not word.istitle(), word.isupper()), default="")
    case = str.title if style.istitle() else str.upper if style.isupper() else str.lower
    shown = {bit: case(word) if words else bit for word, bit in BOOLEANS.items()}
    # Among other classes, a 1 in the truth is a class of its own.
    digits = set() if only_bits or classes.isdisjoint(shown) else set(shown)
    for side in (truth, prediction):
        side.update({raw: shown.get(_bit(label), label) for raw, label in side.items() if label not in digits})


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
    texts = {label: folded(label) for label in labels if not (label.isdigit() and label.isascii())}
    groups: list[list[str]] = []
    for key in (_without_joins, _sorted_parts):
        alike = defaultdict(list)
        for label, text in texts.items():
            alike[text if text.isalnum() or as_number(text) is not None else key(text)].append(label)
        groups += [group for group in alike.values() if len(group) > 1]
        grouped = {label for group in groups for label in group}
        texts = {label: text for label, text in texts.items() if label not in grouped}
    return groups


def _without_joins(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_.-]+(?=[^\W\d])|(?<=[^\W\d])[\s_.-]+(?=\w)", "", text)


def _sorted_parts(text: str) -> str:
    return "|".join(sorted(re.split(r"\s*[|;,]\s*|\s+", text)))


def _similar(labels: Sequence[str]) -> Iterator[Finding]:
    if groups := similar_groups(labels):
        more = f", as do {counted(len(groups) - 1, 'more group')}" if len(groups) > 1 else ""
        yield Finding("similar-labels", f"{listed(groups[0])} look alike but count as different classes{more}.")


def _missing_like(labels: Sequence[str], declared: Sequence[str]) -> Iterator[Finding]:
    if found := [label for label in labels if looks_missing(label) and label not in declared]:
        verb = "is counted as a label" if len(found) == 1 else "are counted as labels"
        yield Finding("missing-like-label", f"{listed(found)} {verb}. If that means no value, name it with --missing.")
