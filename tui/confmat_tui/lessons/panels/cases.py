"""The single cases behind a matrix: as a list, or lined up by score on either side of the threshold."""

from __future__ import annotations

from collections.abc import Sequence

from confmat.fitting import padded, width_of
from confmat.text import format_count, quoted, visible
from confmat_tui.lessons.attempts import Attempt, TallyAttempt
from confmat_tui.lessons.lesson import Case
from confmat_tui.lessons.panels.base import AttemptPanel, Heights, centred
from confmat_tui.toolkit.colours import heat
from confmat_tui.toolkit.lines import Line, Span, fitted, line_width
from confmat_tui.toolkit.scrolling import clamp

_THRESHOLD_MARK = ("┊", "warning strong")


class CaseList(AttemptPanel):
    """Each case with its truth and its answer. In a tally, those that have been counted are ticked."""

    @property
    def heights(self) -> Heights:
        cases = len(self.attempt.step.model.cases)
        return Heights(3 + min(cases, 3), 3 + cases, 3 + cases)

    def heading(self) -> Line:
        return [("Cases", "")]

    def hint(self) -> Line:
        attempt = self.attempt
        if not isinstance(attempt, TallyAttempt):
            return ()
        return [(f"{attempt.counted} of {len(attempt.step.model.cases)} counted", "muted")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        attempt, model = self.attempt, self.attempt.step.model
        current = attempt.counted if isinstance(attempt, TallyAttempt) else -1
        label_width = clamp(max(width_of(visible(label)) for label in model.results.labels), 6, width // 4)

        def line(mark: Span, name: str, actual: str, predicted: str, style: str) -> Line:
            labels = "".join(f" {padded(visible(label), label_width)}" for label in (actual, predicted))
            return [mark, (padded(visible(name), max(0, width - 4 - 2 * label_width)) + labels, style)]

        lines = [line(("  ", ""), "", "truth", "answer", "italic muted")]
        first = clamp(current - (height - 1) // 2, 0, len(model.cases) - height + 1)
        for at, case in list(enumerate(model.cases))[first : first + height - 1]:
            mark, style = ("  ", ""), ""
            if at < current:
                mark, style = ("✓ ", "good"), "muted"
            elif at == current:
                mark, style = ("▶ ", "accent"), "chosen strong"
            name = case.name if case.copies == 1 else f"{case.copies} × {case.name}"
            lines.append(line(mark, name, case.actual, case.predicted or "", style))
        return centred(lines, height)


class CaseLine(AttemptPanel):
    """Each case is a tile over or under its score, by its true class, and shows the outcome that it has now."""

    PADDING = 0

    def __init__(self, attempt: Attempt) -> None:
        super().__init__(attempt)
        self._cases = sorted(attempt.step.model.cases, key=lambda case: case.score or 0)
        self._seen_threshold = self._threshold
        self._crossed: list[Case] = []
        """The cases that the threshold passed in its last move."""

    @property
    def heights(self) -> Heights:
        return Heights(7, 9, 11)

    @property
    def _threshold(self) -> float:
        return self.attempt.results.threshold or 0

    def _is_reached(self, case: Case, threshold: float) -> bool:
        return (case.score or 0) >= threshold

    def _outcome(self, case: Case, is_reached: bool) -> str:
        results = self.attempt.results
        matrix, owner = results.matrix, results.threshold_owner
        answer = owner if is_reached else matrix.negative_of(owner)
        return matrix.outcome(matrix.index(case.actual), matrix.index(answer or ""), results.positive or owner) or ""

    def heading(self) -> Line:
        return [("Cases", ""), (f" · threshold {self._threshold:g}", "warning")]

    def hint(self) -> Line:
        if len(self._crossed) != 1 or not self._shows_tags:
            return [("lined up by score", "muted")]
        case = self._crossed[0]
        is_reached = self._is_reached(case, self._threshold)
        before, after = self._outcome(case, not is_reached), self._outcome(case, is_reached)
        return [(f"{case.score:g} crossed: ", "muted"), (f"{before} became {after}", "strong")]

    @property
    def _shows_tags(self) -> bool:
        return bool(self.attempt.step.tags) and "tags" not in self.attempt.hidden

    def draw(self, width: int, height: int) -> Sequence[Line]:
        now, before = self._threshold, self._seen_threshold
        if now != before:
            self._crossed = [
                each for each in self._cases if self._is_reached(each, now) != self._is_reached(each, before)
            ]
            self._seen_threshold = now
        column = clamp((width - 1) // len(self._cases), 3, 7)
        # Where they do not all fit, those around the threshold are shown.
        shown, below = (width - 1) // column, sum(not self._is_reached(case, now) for case in self._cases)
        first = clamp(below - shown // 2, 0, len(self._cases) - shown)
        cases, below = self._cases[first : first + shown], below - first
        owner = self.attempt.results.threshold_owner
        other = self.attempt.results.matrix.negative_of(owner) or ""

        def row(tiles: Sequence[Span]) -> Line:
            spaced = [[(padded(text, column - 1, "center"), style), (" ", "")] for text, style in tiles]
            spaced.insert(below, [_THRESHOLD_MARK])
            return fitted([span for spans in spaced for span in spans], width, "center")

        lines = [
            self._class_name(owner, width),
            row([self._tile(case, owner) for case in cases]),
            row([(_score_text(case, column - 1), "strong" if case in self._crossed else "muted") for case in cases]),
            row([self._tile(case, other) for case in cases]),
            self._class_name(other, width),
        ]
        answers = [(f"← says {quoted(other, 16)}  says {quoted(owner, 16)} →", "warning")]
        if height >= 7 and line_width(answers) <= width:
            lines += [(), fitted(answers, width, "center")]
        return centred(lines, height)

    def _tile(self, case: Case, label: str) -> Span:
        if case.actual != label:
            return "", ""
        outcome = self._outcome(case, self._is_reached(case, self._threshold))
        if not self._shows_tags:
            return "●", "strong"
        return outcome, "cursor" if case in self._crossed else f"{heat(outcome in ('TP', 'TN'), 0.7)} strong"

    def _class_name(self, label: str, width: int) -> Line:
        copies = {case.copies for case in self._cases if case.actual == label}
        line = [("really ", "muted"), (visible(label), "strong")]
        if copies != {1}:
            line.append((f", {format_count(min(copies))} each" if len(copies) == 1 else ", in groups", "warning"))
        return fitted(line, width, "center")


def _score_text(case: Case, width: int) -> str:
    """The score, without its leading zero if that makes it fit."""
    text = f"{case.score:.2g}"
    return text if len(text) <= width else text.removeprefix("0")[:width]
