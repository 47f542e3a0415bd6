"""Multi-label values: lists, or labels joined by a separator, in any order."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from confmat.errors import InputError, Option
from confmat.finding import Finding
from confmat.reading.labels.answers import extraction_finding
from confmat.reading.labels.spellings import Spelling, settle_labels
from confmat.reading.labels.tags import IGNORED, are_tags
from confmat.reading.options import BY_CLASS, NONE, ReadOptions
from confmat.reading.table.limits import check_classes
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.values import list_members, looks_missing, match_key, natural_order, normalize
from confmat.structs import replace
from confmat.text import quoted

Parts = dict[str, list[str]]
"""The labels in each written value."""
Sets = dict[str, frozenset[str] | None]
"""The settled labels of each written value, or None where it is missing."""


def settle_sets(tally: PairCounts, options: ReadOptions, names: Mapping[str, str]) -> Spelling | None:
    """Each distinct set becomes a class, so rows, filters and slices work unchanged. None for ordinary labels."""
    if options.multi_label == NONE or (options.exact_labels and not options.multi_label):
        return None
    missing = {"", *options.missing}
    truths, answers = ([raw for raw in side if raw.strip() not in missing] for side in (tally.actual, tally.predicted))
    # Prose is full of commas and brackets, so under --extract only the truth says whether these are sets.
    found = _split(tally, truths, [] if options.extract else answers, options)
    if found is None:
        return None
    truth, prediction, separator = found
    findings = []
    if options.extract:
        prediction = _extracted_sets(answers, truth, separator, options.extract, names)
        sizes = tally.predicted_sizes()
        findings.append(extraction_finding(options.extract, {raw: sizes[raw] for raw in answers}, prediction))
    if separator and not options.multi_label:
        text = f"Values are read as sets of labels joined by {quoted(separator)}."
        findings.append(Finding("multi-label", f"{text} --multi-label {NONE} keeps them whole."))
    if not options.multi_label and truths:
        findings += _indicator_findings(tally, truths[0], truth)
    members = _settle_members(truth, prediction, replace(options, extract=None), names)
    return _sets_as_classes(
        _settled_sets(tally.actual, truth, members.truth),
        _settled_sets(tally.predicted, prediction, members.prediction),
        replace(members, findings=(*members.findings, *findings)),
    )


def _split(
    tally: PairCounts, truths: Sequence[str], answers: Sequence[str], options: ReadOptions
) -> tuple[Parts, Parts, str | None] | None:
    """The labels in each truth and in each answer, and the separator if they are no lists. None if not sets."""
    if lists := _lists(truths, answers):
        truth, prediction = map(_without_indicators, lists)
        if not options.multi_label:
            _refuse_sequences(tally, truth, prediction)
        return truth, prediction, None
    if separator := options.multi_label or _separator(truths, answers):
        truth, prediction = ({value: value.split(separator) for value in side} for side in (truths, answers))
        return truth, prediction, separator
    return None


def _extracted_sets(
    answers: Sequence[str], truth: Parts, separator: str | None, extract: str, names: Mapping[str, str]
) -> Parts:
    """Every label that an answer names, or that the pattern finds in it. Answers that give none are left out."""
    from confmat.reading.labels.extraction import ClassFinder, compile_pattern, pattern_matches

    found: Parts = {}
    if extract == BY_CLASS:
        labels = {normalize(label) for labels in truth.values() for label in labels} - {""}
        finder = ClassFinder({names.get(label, label) for label in labels})
        for answer in answers:
            found[answer] = [label for label, affirmed in finder.mentions(answer).items() if affirmed]
    else:
        pattern = compile_pattern(extract)
        for answer in answers:
            matches = pattern_matches(pattern, answer)
            found[answer] = [label for text in matches for label in list_members(text) or text.split(separator or ",")]
    return {answer: labels for answer, labels in found.items() if labels}


def _settle_members(truth: Parts, prediction: Parts, options: ReadOptions, names: Mapping[str, str]) -> Spelling:
    """The members follow the same rules as any other label, through a tally that holds each of them once."""
    truths, answers = (
        sorted({part for each in side.values() for part in each}) or [""] for side in (truth, prediction)
    )
    check_classes(len({*truths, *answers}), "The labels' column")
    # Each answer stands beside some truth, since an answer with none would not become a class.
    actual, predicted = [*truths, *[max(truths, key=len)] * len(answers)], [*[""] * len(truths), *answers]
    return settle_labels(PairCounts.of(actual, predicted, [1] * len(actual)), options, names)


def _settled_sets(values: Sequence[str], parts: Parts, labels: Mapping[str, str | None]) -> Sets:
    return {raw: frozenset(filter(None, map(labels.get, parts[raw]))) if raw in parts else None for raw in values}


def _sets_as_classes(truth: Sets, prediction: Sets, members: Spelling) -> Spelling:
    sets = {labels for labels in (*truth.values(), *prediction.values()) if labels is not None}
    if all(len(labels) == 1 for labels in sets):  # One-hot rows, or lists of one: ordinary labels after all.
        name = {labels: next(iter(labels)) for labels in sets}
        return replace(members, truth=_named(truth, name), prediction=_named(prediction, name))
    name = {labels: json.dumps(sorted(labels, key=natural_order), ensure_ascii=False) for labels in sets}
    by_name = {text: labels for labels, text in name.items()}
    return Spelling(tuple(sorted(by_name)), _named(truth, name), _named(prediction, name), members.findings, by_name)


def _named(sets: Sets, name: Mapping[frozenset[str], str]) -> dict[str, str | None]:
    return {value: None if members is None else name[members] for value, members in sets.items()}


def _lists(truths: Sequence[str], answers: Sequence[str]) -> list[Parts] | None:
    """Each side's lists, where every truth is one, or else where every answer is."""
    truth = _all_lists(truths)
    if truth is not None:
        read = ((value, list_members(value)) for value in answers if not looks_missing(value))
        prediction = {value: [value] if members is None else members for value, members in read}
        return [truth, prediction] if _are_surely_lists(truth | prediction) else None
    only_lists = _all_lists(answers)
    if only_lists is None or any(value.strip() in only_lists for value in truths):
        return None
    return [{value: [value] for value in truths}, only_lists]


def _all_lists(values: Sequence[str]) -> Parts | None:
    parts = {}
    for value in values:
        if (members := list_members(value)) is not None:
            parts[value] = members
        elif not looks_missing(value):
            return None
    return parts or None


def _are_surely_lists(parts: Parts) -> bool:
    """Whether the values are lists. [PAD] and (0, 10) may be plain labels, unless their members recur."""
    if any("'" in value or '"' in value for value in parts) or all(_is_list_of_numbers(value) for value in parts):
        return True
    uses = Counter(member for members in parts.values() for member in set(members))
    is_chain = all(value.startswith("(") and len(members) == 2 for value, members in parts.items())
    return not is_chain and any(times > 1 for times in uses.values())


def _is_list_of_numbers(value: str) -> bool:
    return value.startswith("[") and not value.lower().replace("true", "").replace("false", "").strip(
        "[]0123456789., -\n"
    )


def _are_indicators(parts: Parts) -> bool:
    """Whether these are rows such as [0, 1, 1], which mark labels by their place."""
    lengths = {len(members) for members in parts.values()} - {0}
    if len(lengths) != 1 or lengths == {1}:
        return False
    if lengths == {2} and not all(parts.values()):
        return False  # [] and [0, 1] are sets of class numbers.
    return set(map(match_key, {member for members in parts.values() for member in members})) <= {"0", "1"}


def _indicator_findings(tally: PairCounts, example: str, truth: Parts) -> list[Finding]:
    """Rows of 0 and 1 look just like batches of one size. They are refused where that is likelier, and else named."""
    flags = list_members(example) or []
    if len(flags) < 2 or flags == truth.get(example) or all(len(labels) == 1 for labels in truth.values()):
        return []
    width = len(flags)
    is_a_batch_size = width >= 16 and (width.bit_count() == 1 or width % 50 == 0)
    if is_a_batch_size and _are_equally_common(truth, tally.actual_sizes(), width):
        raise InputError(
            f"Each row holds {width} zeros and ones, with about as many ones in every place, as batches have. Join"
            " the batches, as with numpy.concatenate, or add ",
            Option("multi_label", ","),
            " to count each place as a label.",
        )
    text = f"Each row of {width} zeros and ones is read as {width} labels. If they are batches, join them first."
    return [Finding("multi-label", text)]


def _are_equally_common(truth: Parts, sizes: Mapping[str, float], width: int) -> bool:
    """Whether chance explains how the places differ in their number of ones. Real labels differ far more."""
    ones = dict.fromkeys(map(str, range(width)), 0.0)
    for value, places in truth.items():
        for place in places:
            ones[place] += sizes[value]
    rows, mean = sum(sizes[value] for value in truth), sum(ones.values()) / width
    squares = sum((count - mean) ** 2 for count in ones.values())
    # Up to four standard deviations above the mean of a chi-square.
    return rows > 0 and squares <= mean * (1 - mean / rows) * (width + 4 * math.sqrt(2 * width))


def _without_indicators(parts: Parts) -> Parts:
    """Turns rows of indicators into the places that they mark."""
    if not _are_indicators(parts):
        return parts
    ones = {flag for flag in {flag for flags in parts.values() for flag in flags} if match_key(flag) == "1"}
    return {value: [str(at) for at, flag in enumerate(flags) if flag in ones] for value, flags in parts.items()}


def are_sequences(pairs: Sequence[tuple[list[str], list[str]]]) -> bool:
    """Whether these pairs of a true and a predicted list hold a label for each place, as tags and batches do."""
    truths = {str(truth): truth for truth, _ in pairs}
    labels = {label for truth in truths.values() for label in truth}
    if are_tags(labels) or IGNORED in labels:
        return True
    # A set has no use for a label twice, and need not be as long as its prediction.
    repeating = sum(len(set(truth)) < len(truth) for truth in truths.values())
    unequal = sum(len(truth) != len(answer) for truth, answer in pairs if answer)
    return 4 * repeating > len(truths) and 10 * unequal <= len(pairs) and not _are_indicators(truths)


def _refuse_sequences(tally: PairCounts, truth: Parts, prediction: Parts) -> None:
    """Rows that hold sequences are split before they are counted. Counts of whole sequences cannot be."""
    cells = zip(tally.rows.tolist(), tally.columns.tolist(), strict=True)
    written = ((tally.actual[row], tally.predicted[column]) for row, column in cells)
    if are_sequences([(truth[left], prediction.get(right, [])) for left, right in written if left in truth]):
        raise InputError(
            "Each row holds a sequence of labels, such as a sentence's tags or a batch. Save one label a row"
            " (in pandas: explode), or add ",
            Option("multi_label", ","),
            " to count each list as a set.",
        )


def _separator(truths: Sequence[str], answers: Sequence[str]) -> str | None:
    written = "".join(truths)
    return next((mark for mark in "|;," if mark in written and _joins_labels(mark, {*truths, *answers})), None)


def _joins_labels(mark: str, values: Collection[str]) -> bool:
    """Whether its parts also stand alone or come in another order, which those of "Paris, France" do not."""
    alone = {value.strip() for value in values if mark not in value}
    joined = [[part.strip() for part in value.split(mark)] for value in values if mark in value]
    are_decimals = mark == "," and len(joined) < 3 and all(parts[-1].isdigit() for parts in joined)
    joined = [parts for parts in joined if all(parts) and not are_decimals]
    leading, following = {parts[0] for parts in joined}, {part for parts in joined for part in parts[1:]}
    standing = alone | leading
    evident = sum(not standing.isdisjoint(parts[1:]) or parts[0] in following for parts in joined)
    if mark == "|":  # It has hardly any other use.
        return evident > 0 or not leading.isdisjoint(alone)
    return evident > len(joined) / 2 and len(joined) > len(alone) / 50
