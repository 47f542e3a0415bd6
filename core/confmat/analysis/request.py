"""What a user asked to see. It opens as a Results, and can be written back as a command line."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from confmat.analysis.classes import MOST_CLASSES_BY_NAME, Order
from confmat.analysis.grouping import fold_classes, merge_classes
from confmat.analysis.results import AnyResults, Results
from confmat.errors import InputError, Option
from confmat.quoting import shell_word
from confmat.reading.crosstab.counted import parse_counts
from confmat.reading.dataset.counting import count_matrix
from confmat.reading.dataset.dataset import Dataset
from confmat.reading.labels.spellings import find_label
from confmat.reading.load import class_names, load_file
from confmat.reading.options import ReadOptions
from confmat.reading.table.source import STANDARD_INPUT
from confmat.structs import Frozen, asdict, field, replace
from confmat.text import format_count, plain_count, quoted


class Request(Frozen):
    files: tuple[str, ...] = ()
    counts: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    positive: str | None = None
    where: str | None = None
    by: tuple[str, ...] = ()
    """The columns to slice by, crossed. Each is COLUMN or COLUMN:PERIOD."""
    merge: tuple[str, ...] = ()
    """Each is CLASS=GROUP."""
    groups: str | None = None
    level: int | None = None
    order: Order | None = None
    """None is by name, unless the app finds that the classes do not fit."""
    corrections: str | None = None
    """A file of corrected labels."""
    rank: str | None = None
    """The metric that ranks the models."""
    best: str | None = None
    """The metric that chooses the threshold, or "cost"."""
    given: tuple[str, ...] = ()
    """The limits and the costs for that choice."""
    piped: Path | None = None
    """A copy of standard input, which the app reads more than once."""

    @property
    def inputs(self) -> tuple[str, ...]:
        """Every path that is read, none of which may be written."""
        paths = (*self.files, self.options.truth, self.options.names, self.groups, self.corrections)
        return tuple(path for path in paths if path and path != STANDARD_INPUT)

    def datasets(self) -> tuple[Dataset, ...]:
        if self.counts is not None:
            if self.files:
                raise InputError("Give a file or ", Option("counts"), ", not both.")
            return (count_matrix("counts", parse_counts(self.counts), self.options, class_names(self.options)),)
        if not self.files:
            raise InputError("Name a file of predictions, or give --counts tp=283,fn=117,fp=73,tn=527.")
        found = [load_file(name, self.options, self.piped) for name in self.files]
        names = Counter(dataset.name for dataset in found)
        return tuple(
            replace(dataset, name=path) if names[dataset.name] > 1 else dataset
            for dataset, path in zip(found, self.files, strict=True)
        )

    def open(self) -> Results:
        datasets = self.datasets()
        rivals = datasets if len(datasets) > 1 else ()
        return self.applied(replace(Results.of(datasets[0]), rivals=rivals, inputs=self.inputs))

    def applied(self, results: AnyResults) -> AnyResults:
        """The results with this request's filter, threshold, merges, positive class and order."""
        names = class_names(self.options) if self.positive or self.options.score_class else {}
        if self.options.transpose is False:
            results = replace(results, axes_confirmed=True)
        results = self.corrected(results)
        if self.by:
            from confmat.analysis.slices import across_runs

            results = across_runs(results, self.by)
        if self.where:
            results = results.filter(self.where)
        if self.options.threshold is not None:
            asked = self.options.score_class or self.positive or ""
            owner = find_label(names.get(asked, asked), results.selection.score_owners)
            results = results.at_threshold(self.options.threshold, owner)
        results = self._merged(results)
        if self.positive is not None:
            shown = self.positive in results.labels
            results = results.with_positive(self.positive if shown else names.get(self.positive, self.positive))
            if results.threshold is None and self.options.threshold is not None:
                raise InputError(Option("threshold"), f" needs a score for {quoted(self.positive)}, and there is none.")
        results = self._at_best_threshold(results)
        return results if self.order is None or self.order == "name" else results.ordered(self.order)

    def _merged(self, results: AnyResults) -> AnyResults:
        if self.groups is not None:
            from confmat.reading.labels.class_names import read_mapping

            results = replace(results, parents=read_mapping(self.groups, self.options.encoding))
        if self.level is not None or self.groups is not None:
            results = fold_classes(results, self.level or 1)
        if self.merge:
            results = merge_classes(results, dict(_merge_pair(text, results.labels) for text in self.merge))
        return results

    def _at_best_threshold(self, results: AnyResults) -> AnyResults:
        if self.best is None:
            if self.given:
                raise InputError(Option("given"), " limits a search for the threshold. Add ", Option("best"), ".")
            return results
        if self.options.threshold is not None:
            raise InputError("Give ", Option("threshold"), " or ", Option("best"), ", not both.")
        if len(self.files) > 1:
            raise InputError(Option("best"), " chooses the threshold of one model. Name one file.")
        if results.groups:
            raise InputError(Option("best"), " needs the classes that have scores, and these are merged.")
        from confmat.analysis.thresholds import at_best_threshold, parse_goal

        return at_best_threshold(results, parse_goal(self.best, self.given, results.selection.has_only_confidence))

    def corrected(self, results: AnyResults) -> AnyResults:
        """The results with the labels in this request's file of corrections, if it has one."""
        if self.corrections is None:
            return results
        from confmat.analysis.correcting import corrected
        from confmat.analysis.corrections_file import read_corrections

        return corrected(results, read_corrections(self.corrections, results.dataset))

    def showing(self, results: Results) -> Request:
        """The request that restores what is on show. An edited 2×2 becomes its counts; a larger edit is left out."""
        tabulation = results.tabulation
        if (tabulation.edit or not self.files) and (counted := _as_counts(results)):
            return counted
        files = self.files
        if results.dataset in results.rivals and len(files) == len(results.rivals):
            at = results.rivals.index(results.dataset)
            files = (files[at], *files[:at], *files[at + 1 :])
        merge = tuple(f"{label}={group}" for label, group in tabulation.groups.items())
        positive = results.chosen_positive if results.chosen_positive == results.positive else None
        options = _restoring(self.options, results)
        shown = Request(files, self.counts, options, positive, results.condition, self.by, merge)
        goes_without_saying = tabulation.order == "name" and len(results.matrix) <= MOST_CLASSES_BY_NAME
        order = None if goes_without_saying else tabulation.order
        return replace(shown, order=order, corrections=self.corrections, rank=self.rank)

    def command_line(self) -> str:
        """The shell command that makes this request."""
        files = [f"./{name}" if name.startswith("-") and name != STANDARD_INPUT else name for name in self.files]
        words = ["confmat", *files]
        for holder in (self.options, self):
            defaults = asdict(type(holder)())
            for name, value in asdict(holder).items():
                if name not in ("files", "options", "piped") and value != defaults[name]:
                    words += _option_words(name, value)
        return " ".join(map(shell_word, words))


def _option_words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [str(Option(name, value))]
    if name == "labels":
        value = join_labels(value)
    values = value if isinstance(value, tuple) else [value]
    return [word for one in values for word in (str(Option(name)), str(one))]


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


def _as_counts(results: Results) -> Request | None:
    """A request for the same counts through --counts; None unless they are a plain 2×2."""
    matrix, positive, negative = results.matrix, results.positive, results.counts_evidence.negative
    if positive is None or negative is None or len(matrix) != 2 or matrix.unanswered:
        return None
    # The counts come with the names "positive" and "negative", which --labels cannot swap.
    swapped = (positive, negative) == ("negative", "positive")
    labels = (negative, positive) if swapped else (positive, negative)
    sizes = (matrix.count(matrix.index(actual), matrix.index(predicted)) for actual in labels for predicted in labels)
    counts = ",".join(
        f"{name}={plain_count(round(size, 9))}" for name, size in zip(("tp", "fn", "fp", "tn"), sizes, strict=True)
    )
    return Request(counts=counts, options=ReadOptions(labels=labels), positive=positive if swapped else None)


def _restoring(options: ReadOptions, results: Results) -> ReadOptions:
    """The options, changed so that they open the model and the threshold that are on show."""
    rows, threshold = results.dataset.rows, results.tabulation.threshold
    if rows is None:
        return replace(options, run=results.dataset.run) if results.dataset.captions else options
    run = results.selection.run
    if rows.runs is not None and run != rows.opening_run:
        options = replace(options, run=run.name)
    model, models = rows.model, rows.roles.models
    if threshold is not None or model.predicted is not None:
        options = replace(options, threshold=results.threshold)
    if threshold is not None and len(results.selection.score_owners) > 1:
        options = replace(options, score_class=threshold.owner)
    if model != models[0] and model.predicted is not None:
        others = (other.predicted for other in models if other.predicted)
        return replace(options, predicted=tuple(dict.fromkeys((model.predicted, *others))))
    return replace(options, score=model.scores.columns) if model != models[0] and model.scores else options


def _merge_pair(text: str, labels: tuple[str, ...]) -> tuple[str, str]:
    """The class and the group in CLASS=GROUP. Either may itself hold an equals sign."""
    for at in reversed([place for place, character in enumerate(text) if character == "="]):
        if (label := find_label(text[:at], labels)) is not None and text[at + 1 :]:
            return label, text[at + 1 :]
    raise InputError(
        f"--merge {quoted(text)} must be CLASS=GROUP, where CLASS is one of the {format_count(len(labels))} classes."
    )
