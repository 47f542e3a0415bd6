"""The samples that lm-evaluation-harness writes under --log_samples: multiple-choice or generated."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from confmat.errors import InputError
from confmat.reading.formats import json_text
from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.formats.graded import CONFIDENCE, RESPONSE, Grade, Sample, table_of_samples
from confmat.reading.formats.json_lines import DECODER, as_cell, records_of
from confmat.reading.table.limits import check_whole_size
from confmat.reading.table.nested import Record
from confmat.reading.table.source import BadRows, Source
from confmat.reading.table.table import Table
from confmat.reading.values import list_members
from confmat.structs import Frozen

_CHOICE_METRICS = ("acc", "acc_norm", "acc_bytes", "acc_mutual_info")
_NO_MATCH = "[invalid]"
"""What the harness's filters give when they find no answer."""

Targets = list[list[int]]
"""For each question, the places of its right choices."""


def read(source: Source) -> Table:
    check_whole_size(source.size)
    bad_rows = BadRows(source.options)
    with damaged_unless_read("lm-evaluation-harness"):
        # Early versions wrote one JSON list.
        is_list = source.glimpse().lstrip().startswith("[")
        whole = DECODER.decode(source.read_text()) if is_list else records_of(source.as_utf8().lines(), bad_rows)
        records = list(whole)
        is_generated = not isinstance(_requests(records[0])[0][1], str)
        samples = _generated(records) if is_generated else _multiple_choice(records)
    table = table_of_samples(source, samples, bad_rows.findings())
    try:
        for name in source.options.named_columns:
            table.column(name)
    except InputError:  # The user names the file's own fields.
        plain = json_text.read(source)
        return plain if isinstance(plain, Table) else table
    return table


def _requests(record: Record) -> list[list[object]]:
    """Each prompt with its continuation, or with the settings for generating one."""
    arguments = record["arguments"]
    return [list(each.values()) for each in arguments.values()] if isinstance(arguments, dict) else list(arguments)


def _mark(record: Record, metric: str) -> bool | None:
    value = record.get(metric)
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


def _members(target: object) -> list[str]:
    """The answers that count as right: one, or a list that the harness has written as text."""
    text = as_cell(target).strip()
    return (list_members(text) if text.startswith("[") else None) or [text]


def _generated(records: Sequence[Record]) -> list[Sample]:
    """The file has a line for each question and filter. The filters become predictions side by side."""
    by_question: dict[str, list[Record]] = {}
    for record in records:
        by_question.setdefault(as_cell(record["doc_id"]), []).append(record)
    metrics = records[0].get("metrics") or ["exact_match"]
    # A metric such as F1 or BLEU is 0 or 1 only by chance.
    marking = [name for name in metrics if all(_mark(record, name) is not None for record in records)]
    samples = []
    for key, lines in by_question.items():
        grades: dict[str, Grade] = {}
        for line in lines:
            name = line.get("filter", "none")
            answer = _first_text(line["filtered_resps"])
            grade = Grade("" if answer == _NO_MATCH else answer, _mark(line, marking[0]) if marking else None)
            grades[f"{name}_{len(grades) + 1}" if name in grades else name] = grade
        # GSM8K's target is a worked solution, with the answer after ####.
        truth = _members(lines[0]["target"])[0].rpartition("\n#### ")[2]
        fields = {RESPONSE: _first_text(lines[0].get("resps")), "doc": lines[0].get("doc")}
        samples.append(Sample(key, truth, grades, fields))
    return samples


def _first_text(value: object) -> str:
    while isinstance(value, list):
        value = value[0] if value else None
    return as_cell(value).strip()


class _Question(Frozen):
    record: Record
    choices: list[str]
    likelihoods: list[float]
    """The log-likelihood of each choice, and for mutual information then of each without its prompt."""

    @classmethod
    def of(cls, record: Record) -> _Question:
        requests = _requests(record)
        if "acc_mutual_info" in record:
            requests = requests[: len(requests) // 2]
        prompts, continuations = ([str(request[side]) for request in requests] for side in (0, 1))
        # In a task such as WinoGrande it is the prompt that varies.
        varies = len(set(continuations)) == 1 and len(set(prompts)) > 1
        choices = prompts if varies else [text.removeprefix(" ") for text in continuations]
        return cls(record, choices, [float(response[0]) for response in record["filtered_resps"]])

    def chosen(self, metric: str) -> int:
        """The place of the choice that the harness takes under this metric."""

        def score(place: int) -> float:
            likelihood, text = self.likelihoods[place], self.choices[place]
            if metric == "acc_mutual_info":
                return likelihood - self.likelihoods[len(self.choices) + place]
            length = {"acc_norm": len(text), "acc_bytes": len(text.encode())}.get(metric, 1)
            return likelihood / length if length else -math.inf

        return max(range(len(self.choices)), key=score)

    def probability(self, place: int) -> float | None:
        own = self.likelihoods[: len(self.choices)]
        shares = [math.exp(likelihood - max(own)) for likelihood in own]
        return shares[place] / sum(shares) if math.isfinite(sum(shares)) else None

    def by_index(self, value: object) -> list[int]:
        return [int(text) for text in _members(value) if text.isdecimal() and int(text) < len(self.choices)]

    def by_text(self, value: object) -> list[int]:
        texts = {as_cell(value).strip(), *_members(value)}
        return [place for place, choice in enumerate(self.choices) if choice.strip() in texts]


def _multiple_choice(records: Sequence[Record]) -> list[Sample]:
    if all(len(_requests(record)) < 2 for record in records):
        raise InputError("It holds the likelihood of one text for each sample, so there is no choice among classes.")
    questions = list(map(_Question.of, records))
    metrics = [name for name in _CHOICE_METRICS if name in records[0]] or ["acc"]
    # Where every question offers the same texts, those are the classes. Otherwise only a choice's place recurs.
    same_choices = len({frozenset(question.choices) for question in questions}) == 1
    samples = []
    for question, right in zip(questions, _targets(questions, metrics), strict=True):
        labels = question.choices if same_choices else list(map(_letter, range(len(question.choices))))
        grades = {}
        for metric in metrics:
            place, mark = question.chosen(metric), _mark(question.record, metric)
            grades[metric] = Grade(labels[place], place in right if mark is None else mark)
        first = question.chosen(metrics[0])
        fields = {
            RESPONSE: question.choices[first],
            CONFIDENCE: question.probability(first),
            "doc": question.record.get("doc"),
        }
        samples.append(Sample(as_cell(question.record["doc_id"]), labels[right[0]] if right else "", grades, fields))
    return samples


def _letter(place: int) -> str:
    return ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)


def _targets(questions: Sequence[_Question], metrics: Sequence[str]) -> Targets:
    """The harness writes an index and a choice's text alike. This is the reading that agrees most with its marks."""

    def agreement(targets: Targets) -> int:
        return sum(
            all(_mark(question.record, metric) in (None, question.chosen(metric) in right) for metric in metrics)
            for question, right in zip(questions, targets, strict=True)
            if right
        )

    best = max(_readings_of_target(questions), key=agreement)
    if not any(best):
        best = max(_readings_without_target(questions, metrics[0]), key=agreement, default=[])
        if not best or agreement(best) < len(questions):
            raise InputError("Its targets name none of the choices, so the true classes are not known.")
    return best


def _readings_of_target(questions: Sequence[_Question]) -> Iterator[Targets]:
    yield [question.by_index(question.record["target"]) for question in questions]
    yield [question.by_text(question.record["target"]) for question in questions]


def _readings_without_target(questions: Sequence[_Question], metric: str) -> Iterator[Targets]:
    """Where the prompt varies, the target is only its continuation. The right choice is then found elsewhere."""
    marks = [_mark(question.record, metric) for question in questions]
    if None in marks:
        return
    if all(len(question.choices) == 2 for question in questions):
        chosen = [question.chosen(metric) for question in questions]
        yield [[place if is_right else 1 - place] for place, is_right in zip(chosen, marks, strict=True)]
    for name in questions[0].record.get("doc") or ():
        yield [question.by_index(question.record["doc"].get(name)) for question in questions]
