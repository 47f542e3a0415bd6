"""What a user asked to see. It opens as an Evaluation, and can be written back as a command line."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from confmat.analysis.classes import Order
from confmat.errors import InputError
from confmat.evaluation import Evaluation
from confmat.reading.counted import parse_counts
from confmat.reading.counting import count_matrix
from confmat.reading.dataset import Dataset
from confmat.reading.labels import find_label
from confmat.reading.load import class_names, load_file
from confmat.reading.options import ReadOptions
from confmat.reading.source import STANDARD_INPUT
from confmat.text import format_count, plain_count, quoted


@dataclass(frozen=True)
class Request:
    files: tuple[str, ...] = ()
    counts: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    positive: str | None = None
    where: str | None = None
    by: str | None = None
    merge: tuple[str, ...] = ()
    """Each is CLASS=GROUP."""
    groups: str | None = None
    level: int | None = None
    order: Order = "name"
    piped: Path | None = None
    """A copy of standard input, which the app reads more than once."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every path that is read, none of which may be written."""
        paths = (*self.files, self.options.truth, self.options.names, self.groups)
        return tuple(path for path in paths if path and path != STANDARD_INPUT)

    def datasets(self) -> tuple[Dataset, ...]:
        if self.counts is not None:
            if self.files:
                raise InputError("Give a file or --counts, not both.")
            return (count_matrix("counts", parse_counts(self.counts), self.options, class_names(self.options)),)
        if not self.files:
            raise InputError("Name a file of predictions, or give --counts tp=283,fn=117,fp=73,tn=527.")
        found = [load_file(name, self.options, self.piped) for name in self.files]
        names = Counter(dataset.name for dataset in found)
        return tuple(
            replace(dataset, name=path) if names[dataset.name] > 1 else dataset
            for dataset, path in zip(found, self.files, strict=True)
        )

    def open(self) -> Evaluation:
        datasets = self.datasets()
        return self.applied(replace(Evaluation.of(datasets[0]), rivals=datasets if len(datasets) > 1 else ()))

    def applied(self, evaluation: Evaluation) -> Evaluation:
        if self.where:
            evaluation = evaluation.filter(self.where)
        if self.groups is not None:
            from confmat.reading.class_names import read_mapping

            evaluation = replace(evaluation, parents=read_mapping(self.groups, self.options.encoding))
        if self.level is not None or self.groups is not None:
            evaluation = evaluation.folded(self.level or 1)
        if self.merge:
            evaluation = evaluation.merged(dict(_merge_pair(text, evaluation.labels) for text in self.merge))
        if self.positive is not None:
            evaluation = evaluation.with_positive(class_names(self.options).get(self.positive, self.positive))
        if self.options.threshold is not None:
            evaluation = evaluation.at_threshold(self.options.threshold)
        return evaluation.ordered(self.order) if self.order != "name" else evaluation

    def showing(self, evaluation: Evaluation) -> Request:
        """The request that restores a view. An edited 2×2 becomes its counts."""
        view, evidence = evaluation.view, evaluation.counts_evidence
        if (view.edit or not self.files) and evidence.positive and evidence.negative and len(evaluation.matrix) == 2:
            counts = ",".join(
                f"{name}={plain_count(getattr(evidence.outcomes, name))}" for name in ("tp", "fn", "fp", "tn")
            )
            return Request(counts=counts, options=ReadOptions(labels=(evidence.positive, evidence.negative)))
        options = replace(
            self.options,
            threshold=self.options.threshold
            if view.threshold is None and _needs_threshold(evaluation)
            else evaluation.threshold,
        )
        rows = evaluation.dataset.rows
        if rows is not None and rows.model.predicted and rows.model != rows.reading.roles.models[0]:
            others = (model.predicted for model in rows.reading.roles.models if model.predicted)
            options = replace(options, predicted=tuple(dict.fromkeys((rows.model.predicted, *others))))
        files = self.files
        if evaluation.dataset in evaluation.rivals:
            at = evaluation.rivals.index(evaluation.dataset)
            files = (files[at], *files[:at], *files[at + 1 :])
        merge = tuple(f"{label}={group}" for label, group in view.groups.items())
        positive = evaluation.chosen_positive if evaluation.chosen_positive == evaluation.positive else None
        return Request(files, self.counts, options, positive, evaluation.condition, self.by, merge, order=view.order)

    def command_line(self) -> str:
        words = [
            "confmat",
            *(f"./{name}" if name.startswith("-") and name != STANDARD_INPUT else name for name in self.files),
        ]
        for holder in (self.options, self):
            for each in fields(holder):
                value, option = getattr(holder, each.name), f"--{each.name.replace('_', '-')}"
                if (
                    each.name in ("files", "options", "piped")
                    or value is each.default
                    or value in ((), "name" if each.name == "order" else ())
                ):
                    continue
                if each.name == "labels":
                    value = join_labels(value)
                for one in value if isinstance(value, tuple) else [value]:
                    words += [option] if one is True else [option, str(one)]
        return shlex.join(words)


def split_labels(text: str) -> tuple[str, ...]:
    """The value of --labels: one row of CSV, so that a label with a comma can be quoted."""
    import csv

    labels = tuple(
        label.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for label in row if label.strip()
    )
    if repeated := [label for label, times in Counter(labels).items() if times > 1]:
        raise InputError(f"--labels lists {quoted(repeated[0])} twice.")
    return labels


def join_labels(labels: tuple[str, ...]) -> str:
    return ",".join('"' + label.replace('"', '""') + '"' if "," in label or '"' in label else label for label in labels)


def _needs_threshold(evaluation: Evaluation) -> bool:
    rows = evaluation.dataset.rows
    return rows is not None and rows.model.predicted is None


def _merge_pair(text: str, labels: tuple[str, ...]) -> tuple[str, str]:
    for at in (place for place, character in enumerate(text) if character == "="):
        if (label := find_label(text[:at], labels)) is not None and text[at + 1 :]:
            return label, text[at + 1 :]
    raise InputError(
        f"--merge {quoted(text)} must be CLASS=GROUP, where CLASS is one of the {format_count(len(labels))} classes."
    )
