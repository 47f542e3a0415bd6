"""Multi-label values: lists, or labels joined by a separator, in any order."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from confmat.errors import InputError
from confmat.finding import Finding
from confmat.reading.labels.spellings import Spelling, settle_labels
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.table.limits import check_classes
from confmat.reading.table.pair_counts import PairCounts
from confmat.reading.values import list_members, looks_missing, match_key, natural_order
from confmat.text import quoted

Parts = dict[str, list[str]]
"""The labels in each written value."""


def settle_sets(tally: PairCounts, options: ReadOptions, names: Mapping[str, str]) -> Spelling | None:
    """Each distinct set becomes a class, so rows, filters and slices work unchanged. None for ordinary labels."""
    if options.multi_label == NONE or (options.exact_labels and not options.multi_label):
        return None
    missing = {"", *options.missing}
    sides = [[value for value in side if value.strip() not in missing] for side in (tally.actual, tally.predicted)]
    separator = None
    if lists := _lists(*sides):
        parts = [_without_indicators(side) for side in lists]
        if not options.multi_label:
            _refuse_sequences(tally, *parts)
    elif separator := options.multi_label or _separator(*sides):
        parts = [{value: value.split(separator) for value in side} for side in sides]
    else:
        return None

    single = _spell_members(parts[0], parts[1], options, names)
    truth, prediction = (
        {value: frozenset(filter(None, map(spelt.get, known[value]))) if value in known else None for value in written}
        for written, known, spelt in zip(
            (tally.actual, tally.predicted), parts, (single.truth, single.prediction), strict=True
        )
    )
    sets = {members for members in (*truth.values(), *prediction.values()) if members is not None}
    if all(len(members) == 1 for members in sets):  # One-hot rows, or lists of one: ordinary labels after all.
        name = {members: next(iter(members)) for members in sets}
        return replace(single, truth=_named(truth, name), prediction=_named(prediction, name))
    name = {members: json.dumps(sorted(members, key=natural_order), ensure_ascii=False) for members in sets}
    findings = single.findings
    if separator and not options.multi_label:
        text = f"Values are read as sets of labels joined by {quoted(separator)}."
        findings = (*findings, Finding("multi-label", f"{text} --multi-label {NONE} keeps them whole."))
    members = {label: members for members, label in name.items()}
    return Spelling(tuple(sorted(members)), _named(truth, name), _named(prediction, name), findings, members)


def _spell_members(truth: Parts, prediction: Parts, options: ReadOptions, names: Mapping[str, str]) -> Spelling:
    """The members follow the same rules as any other label, through a tally that holds each of them once."""
    truths, answers = (
        sorted({part for each in side.values() for part in each}) or [""] for side in (truth, prediction)
    )
    check_classes(len({*truths, *answers}), "The labels' column")
    actual, predicted = [*truths, *[max(truths, key=len)] * len(answers)], [*[""] * len(truths), *answers]
    return settle_labels(PairCounts.of(actual, predicted, [1] * len(actual)), options, names)


def _named(sets: Mapping[str, frozenset[str] | None], name: Mapping[frozenset[str], str]) -> dict[str, str | None]:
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
    """[PAD] and (0, 10) may be plain labels, unless their members come again in other values."""
    if any("'" in value or '"' in value for value in parts) or all(_is_numbers(value) for value in parts):
        return True
    uses = Counter(member for members in parts.values() for member in set(members))
    is_chain = all(value.startswith("(") and len(members) == 2 for value, members in parts.items())
    return not is_chain and any(times > 1 for times in uses.values())


def _is_numbers(value: str) -> bool:
    return value.startswith("[") and not value.lower().replace("true", "").replace("false", "").strip(
        "[]0123456789., -\n"
    )


def _without_indicators(parts: Parts) -> Parts:
    """Rows such as [0, 1, 1] mark labels by their place."""
    lengths = {len(members) for members in parts.values()} - {0}
    bit = {member: match_key(member) for member in {member for members in parts.values() for member in members}}
    if len(lengths) != 1 or lengths == {1} or not set(bit.values()) <= {"0", "1"}:
        return parts
    if lengths == {2} and not all(parts.values()):
        return parts  # [] and [0, 1] are sets of class numbers.
    return {value: [str(at) for at, flag in enumerate(flags) if bit[flag] == "1"] for value, flags in parts.items()}


def _refuse_sequences(tally: PairCounts, truth: Parts, prediction: Parts) -> None:
    """A set has no use for a label twice. With as many answers as truths in every row, these are tags or batches."""
    repeating = sum(len(set(members)) < len(members) for members in truth.values())
    if 4 * repeating <= len(truth):
        return
    pairs = (
        (tally.actual[row], tally.predicted[column]) for row, column in zip(tally.rows, tally.columns, strict=True)
    )
    if all(
        len(truth[left]) == len(prediction[right]) for left, right in pairs if left in truth and right in prediction
    ):
        raise InputError(
            "Each row holds a sequence of labels, such as a sentence's tags or a batch. Save one label a row"
            " (in pandas: explode), or add --multi-label , to count each list as a set."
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
