"""One model's results, as the app, the report and the Python API all see them."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from confmat.analysis import merging
from confmat.analysis.reported import Reported
from confmat.analysis.saved import Saved
from confmat.analysis.viewing import Viewing
from confmat.api.conveniences import Conveniences
from confmat.explain.findings import model_findings, row_findings
from confmat.finding import Finding, by_seriousness
from confmat.metrics import Evidence, Measurement, Metric, find_metric, measure


class Results(Conveniences, Viewing):
    """What there is to say about the results. `Viewing` has the methods that change how they are seen."""

    @cached_property
    def evidence(self) -> Evidence:
        return replace(self.counts_evidence, scores=self.selection.scores) if self.has_scores else self.counts_evidence

    @property
    def has_rivals(self) -> bool:
        """Whether there are other files, prediction columns or stacked runs to compare with."""
        rows = self.dataset.rows
        return bool(self.rivals) or (rows is not None and (rows.runs is not None or rows.is_one_of_several))

    def measure(self, metric: str) -> Measurement:
        found = find_metric(metric)
        kept = self.saved_metrics.get(found.id)
        return kept.measurement if kept else measure(found, self._evidence_for(found))

    def reported(self, metric: str) -> Reported:
        """The measurement with its interval and its baseline."""
        found = find_metric(metric)
        return self.saved_metrics.get(found.id) or Reported.of(found, self._evidence_for(found))

    def _evidence_for(self, metric: Metric) -> Evidence:
        return self.evidence if metric.needs_scores else self.counts_evidence

    @cached_property
    def saved(self) -> Saved | None:
        """The JSON report that was opened, while its counts and its positive class are as they were saved."""
        saved = self._saved_counts
        return saved if saved and saved.positive == self.positive else None

    @cached_property
    def saved_metrics(self) -> dict[str, Reported]:
        """The score metrics of an opened JSON report that still hold. `measure` and `reported` give them too."""
        saved, evidence = self._saved_counts, self.counts_evidence

        def holds(each: Reported) -> bool:
            either_way = not each.positive and not each.measurement.metric.depends_on_positive(evidence)
            return bool(self.saved or (either_way and evidence.negative))

        kept = saved.metrics if saved else {}
        return {name: each for name, each in kept.items() if each.measurement.metric.needs_scores and holds(each)}

    @cached_property
    def _saved_counts(self) -> Saved | None:
        stored = self.dataset.stored
        return Saved(stored) if stored and self.view.edit is None and not self.view.groups else None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        if self.saved and self.saved.findings is not None:
            return self.saved.findings
        outdated = {
            "several-runs": self.picks_a_run,
            "decided-by-score": self.threshold is not None,
            "similar-labels": bool(self.view.groups) and not merging.similar_spellings(self.matrix),
        }
        found = [finding for finding in self.dataset.findings if not outdated.get(finding.id)]
        if self.view.edit is not None:
            found = [Finding("edited", f"These counts were {self.view.edit.how}. The file is unchanged.")]
        else:
            found += row_findings(self.whole_matrix, self.selection.skipped, self._invented, self.is_multi_label)
        return by_seriousness([*found, *model_findings(self.counts_evidence)])

    @property
    def _invented(self) -> list[str]:
        """Answers that are no class anywhere in the file's truth."""
        whole = self.dataset.matrix
        absent = (
            [] if self.is_multi_label else [whole.labels[at] for at in (whole.actual_totals == 0).nonzero()[0].tolist()]
        )
        return [label for label in absent if label in self.matrix.indexes and label not in whole.ordered]
