"""Multi-label values: JSON lists, or labels joined by a separator, in any order."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from confmat.finding import Finding
from confmat.reading.frames import as_text
from confmat.reading.labels import Spelling, spell
from confmat.reading.limits import check_classes
from confmat.reading.options import NONE, ReadOptions
from confmat.reading.tally import Tally
from confmat.reading.values import natural_order, tidy
from confmat.text import quoted

Parser = Callable[[str], list[str] | None]


def spell_sets(tally: Tally, options: ReadOptions, names: Mapping[str, str]) -> Spelling | None:
    """Each distinct set becomes a class, so rows, filters and slices work unchanged. None for ordinary labels."""
    if options.multi_label == NONE or (options.exact_labels and not options.multi_label):
        return None
    values = [value for value in {*tally.actual, *tally.predicted} if value.strip()]
    separator = options.multi_label
    if separator is None and (
        not values or not all(_parse_list(value) is not None for value in tally.actual if value.strip())
    ):
        separator = _separator(values)
        if separator is None:
            return None
    parsed = {value: (_parse_list(value) if separator is None else value.split(separator)) for value in values}
    parts = _without_indicators({value: [value] if found is None else found for value, found in parsed.items()})

    # The members follow the same rules as any other label, through a tally that holds each of them once.
    truths = sorted({part for value in tally.actual for part in parts.get(value, ())}) or [""]
    answers = sorted({part for value in tally.predicted for part in parts.get(value, ())}) or [""]
    check_classes(len({*truths, *answers}), "The labels' column")
    size = len(truths) + len(answers)
    single = spell(
        Tally.of([*truths, *[truths[-1]] * len(answers)], [*[""] * len(truths), *answers], [1] * size), options, names
    )

    def members_of(value: str, side: Mapping[str, str | None]) -> frozenset[str] | None:
        return frozenset(filter(None, (side[part] for part in parts[value]))) if value in parts else None

    truth = {value: members_of(value, single.truth) for value in tally.actual}
    prediction = {value: members_of(value, single.prediction) for value in tally.predicted}
    sets = {members for members in (*truth.values(), *prediction.values()) if members is not None}
    if all(len(members) == 1 for members in sets):  # One-hot rows, or lists of one: ordinary labels after all.
        name = {members: next(iter(members)) for members in sets}
        return replace(single, truth=_named(truth, name), prediction=_named(prediction, name))
    name = {members: set_name(members) for members in sets}
    findings = single.findings
    if separator and not options.multi_label:
        text = (
            f"Values are read as sets of labels joined by {quoted(separator)}. --multi-label {NONE} keeps them whole."
        )
        findings = (*findings, Finding("multi-label", text))
    members = {label: members for members, label in name.items()}
    return Spelling(tuple(sorted(members)), _named(truth, name), _named(prediction, name), findings, members)


def set_name(members: frozenset[str]) -> str:
    return json.dumps(sorted(members, key=natural_order), ensure_ascii=False)


def _named(sets: Mapping[str, frozenset[str] | None], name: Mapping[frozenset[str], str]) -> dict[str, str | None]:
    return {value: None if members is None else name[members] for value, members in sets.items()}


def _parse_list(value: str) -> list[str] | None:
    text = value.strip()
    if not text.startswith(("[", "{'", "('")):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            found = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return [as_text(member) for member in found] if isinstance(found, list | set | tuple) else None
    return None


def _without_indicators(parts: dict[str, list[str]]) -> dict[str, list[str]]:
    """Rows such as [0, 1, 1] mark labels by their place."""
    flags = {value: [tidy(part).casefold() for part in found] for value, found in parts.items()}
    same_length = len({len(found) for found in flags.values()}) == 1 and len(next(iter(flags.values()))) > 1
    if not same_length or not {flag for found in flags.values() for flag in found} <= {"0", "1", "true", "false"}:
        return parts
    return {
        value: [str(at) for at, flag in enumerate(found) if flag in ("1", "true")] for value, found in flags.items()
    }


def _separator(values: Sequence[str]) -> str | None:
    """A separator whose parts also stand alone or come in another order, which those of a plain name do not."""
    for separator in "|;,":
        joined = [[part.strip() for part in value.split(separator)] for value in values if separator in value]
        joined = [
            parts
            for parts in joined
            if all(parts) and not (separator == "," and parts[-1].isdigit() and len(joined) < 3)
        ]
        if not joined:
            continue
        alone = {value.strip() for value in values if separator not in value}
        leading, following = {parts[0] for parts in joined}, {part for parts in joined for part in parts[1:]}
        evident = sum(
            not alone.isdisjoint(parts[1:]) or not leading.isdisjoint(parts[1:]) or parts[0] in following
            for parts in joined
        )
        if separator == "|":
            evident += sum(parts[0] in alone for parts in joined)
        if evident > (0 if separator == "|" else len(joined) / 2) and (
            separator == "|" or len(joined) > len(alone) / 50
        ):
            return separator
    return None
