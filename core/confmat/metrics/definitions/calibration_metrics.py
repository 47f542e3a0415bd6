"""The metrics of whether stated probabilities come true."""

from __future__ import annotations

import math
from abc import abstractmethod

import numpy as np

from confmat.matrix import Floats
from confmat.metrics.bounds import Interval, student_quantile, wilson
from confmat.metrics.curves.scores import RIGHT, Scores
from confmat.metrics.definitions.averages import mean_in_full
from confmat.metrics.definitions.score_metric import RowAverage, ScoreMetric, ScoreResult, averaged_classes, undefined
from confmat.metrics.evidence import Evidence
from confmat.text import format_count, format_value

_LEAST_PROBABILITY = 1e-6
"""A probability of 0 or 1 has no log-odds, so the slope takes it as this far from the end."""
_MOST_STEPS = 50


class CalibrationMetric(ScoreMetric, kw_only=True):
    """Judges one class's probability or, among many classes with none chosen, that of the top answer."""

    needs_probabilities: bool = True
    takes_confidence: bool = True

    @abstractmethod
    def of_class(self, scores: Scores, label: str) -> ScoreResult: ...

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        if label is not None:
            return self.of_class(scores, label)
        if len(scores.owners) == 1:
            return self.of_class(scores, scores.owners[0])
        result = self.of_class(scores.top_answer, RIGHT)
        if math.isnan(result.value):
            return result
        return result._replace(remark=" ".join(filter(None, ["It is that of the top answer.", result.remark])))


def _by_chance(error: float) -> str:
    return f"Probabilities that are exactly right would get about {format_value(error)} on these cases by chance."


class CalibrationError(CalibrationMetric):
    def of_class(self, scores: Scores, label: str) -> ScoreResult:
        calibration = scores.calibration(label)
        worked = RowAverage(calibration.error, scores.n).worked
        if not scores.has_row_counts:
            return ScoreResult(calibration.error, worked=worked)
        chance = calibration.error_by_chance
        return ScoreResult(calibration.error, chance, worked, _by_chance(chance))


class ClasswiseCalibrationError(ScoreMetric):
    def lacks(self, evidence: Evidence) -> str | None:
        if evidence.scores is not None and len(evidence.scores.owners) < 3:
            return f"{self.name} needs a probability for each of three or more classes."
        return super().lacks(evidence)

    def evaluate(self, scores: Scores, label: str | None) -> ScoreResult:
        labels, note = averaged_classes(scores)
        if not labels:
            return undefined("None of the classes that have a score has any cases.")
        calibrations = [scores.calibration(each) for each in labels]
        errors = np.array([each.error for each in calibrations])
        chance = float(np.mean([each.error_by_chance for each in calibrations])) if scores.has_row_counts else np.nan
        note += "" if math.isnan(chance) else f" {_by_chance(chance)}"
        return ScoreResult(float(errors.mean()), chance, mean_in_full(errors), note)


class ObservedOverExpected(CalibrationMetric):
    def of_class(self, scores: Scores, label: str) -> ScoreResult:
        calibration = scores.calibration(label)
        observed, expected = float(calibration.positives.sum()), float(calibration.expected.sum())
        if expected <= 0:
            return undefined("Every probability is 0, so it divides by zero.")

        def bounds() -> Interval:
            rows = calibration.independent_rows
            low, high = wilson(min(observed / scores.n, 1.0) * rows, rows)
            return low * scores.n / expected, high * scores.n / expected

        worked = f"{format_count(observed)} / {format_value(expected)}"
        return ScoreResult(observed / expected, worked=worked, bounds=bounds)


class CalibrationSlope(CalibrationMetric):
    def of_class(self, scores: Scores, label: str) -> ScoreResult:
        chances = np.clip(scores.score_for(label), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        log_odds, positive = np.log(chances / (1 - chances)), scores.rows_of(label)
        weights = np.ones(len(chances)) if scores.weights is None else scores.weights
        sides = [log_odds[chosen & (weights > 0)] for chosen in (positive, ~positive)]
        if not all(map(len, sides)):
            return undefined("All cases turned out the same way, so there is no slope to fit.")
        if sides[0].min() >= sides[1].max() or sides[1].min() >= sides[0].max():
            return undefined("The scores of the two kinds of case do not overlap, so no slope fits them.")
        slope, fitted, leverage = _logistic_slope(log_odds, positive, weights)

        def bounds() -> Interval:
            rows = min(scores.independent_rows(chosen) for chosen in (positive, ~positive))
            seen = scores.variance((positive - fitted) * leverage)
            variance = max(seen, _expected_variance(scores, label, fitted, leverage))
            margin = float(student_quantile(max(rows / 2, 1.0))) * math.sqrt(variance)
            return slope - margin, slope + margin

        return ScoreResult(slope, bounds=bounds)


def _expected_variance(scores: Scores, label: str, fitted: Floats, leverage: Floats) -> float:
    """The slope's variance if the fit is right. Unlike the residuals, it knows of surprises that were not met."""
    terms = fitted * (1 - fitted) * leverage**2
    if scores.design is None:
        return float(terms.sum() if scores.weights is None else scores.weights @ terms)
    # A row that had turned out the other way would weigh less, if its class were the one sampled more densely.
    positive, weights = scores.rows_of(label), scores.design.cell_row_weights
    lighter = weights[positive].min() / weights[~positive].min()
    as_positive, as_negative = np.where(positive, 1, min(lighter, 1)), np.where(positive, min(1 / lighter, 1), 1)
    return float(scores.design.squares @ (terms * ((1 - fitted) * as_positive + fitted * as_negative)))


def _logistic_slope(x: Floats, y: np.ndarray, weights: Floats) -> tuple[float, Floats, Floats]:
    """A logistic regression by Newton's method: its slope, or NaN, its fitted chances, and how far each row's
    residual moves the slope.
    """
    shares = weights / weights.sum()
    x = x - shares @ x
    prevalence = float(shares @ y)
    # From a flat line the steps fall short, where from a steep one they can overshoot.
    level, slope = math.log(prevalence / max(1 - prevalence, 1e-300)), 0.0
    for _ in range(_MOST_STEPS):
        fitted = (1 + np.tanh((level + slope * x) / 2)) / 2
        curvature, residuals = shares * fitted * (1 - fitted), y - fitted
        total = float(curvature.sum())
        middle = float(curvature @ x) / total if total else 0.0
        spread = float(curvature @ (x - middle) ** 2)
        if spread < 1e-200:
            break
        leverage = (x - middle) / spread
        slope_step = float(shares @ (residuals * leverage))
        level_step = float(shares @ residuals) / total - middle * slope_step
        if max(abs(slope_step), abs(level_step)) < 1e-7 * max(abs(slope), 1):
            return slope + slope_step, fitted, leverage / weights.sum()
        # A step is cut to a few units of log-odds where the rows still count, or rare positives could send it astray.
        damping = min(1.0, 2 / math.hypot(level_step + middle * slope_step, slope_step * math.sqrt(spread / total)))
        level, slope = level + damping * level_step, slope + damping * slope_step
    return math.nan, fitted, np.zeros(len(x))


CALIBRATION_ERROR = CalibrationError(
    id="calibration_error",
    name="Calibration error",
    short_name="Calib. error",
    synonyms=("ECE", "expected calibration error"),
    formula="Σ over ten bins |expected positives − positives| / all",
    higher_is_better=False,
    meaning="The mean gap between a stated probability and how often such cases turn out positive.",
    ignores="It does not see whether the scores tell the classes apart.",
    use_when='Use it to check that "80% sure" comes true 80% of the time.',
    gamed_by="Giving every case the prevalence as its probability scores 0.",
)
CLASSWISE_CALIBRATION_ERROR = ClasswiseCalibrationError(
    id="classwise_calibration_error",
    name="Class-wise calibration error",
    short_name="Class ECE",
    synonyms=("class-wise ECE", "static calibration error", "SCE"),
    formula="mean of each class's calibration error",
    higher_is_better=False,
    needs_probabilities=True,
    of_all_classes=True,
    meaning="The calibration error of each class's own probability, averaged over the classes.",
    ignores="It hardly sees overconfidence among many classes, because most probabilities are then near 0.",
    use_when="Use it when every class's probability will be used, and compare it only on the same classes.",
    gamed_by="Adding classes shrinks it.",
)
CALIBRATION_SLOPE = CalibrationSlope(
    id="calibration_slope",
    name="Calibration slope",
    short_name="Calib. slope",
    formula="slope of a logistic regression of the truth on the scores' log-odds",
    low=-math.inf,
    high=math.inf,
    higher_is_better=None,
    meaning="How far the probabilities should be stretched: 1 is right, less is overconfident and more is too timid.",
    ignores="It does not see probabilities that are all too high or all too low.",
    use_when="Use it to see whether a model is overfitted, beside observed over expected.",
    gamed_by="Rescaling the log-odds on the test cases themselves makes it exactly 1.",
)
OBSERVED_OVER_EXPECTED = ObservedOverExpected(
    id="observed_over_expected",
    name="Observed over expected",
    short_name="Obs. / exp.",
    synonyms=("O/E ratio", "observed/expected", "calibration-in-the-large"),
    formula="positives / Σ probability",
    high=math.inf,
    higher_is_better=None,
    symmetric=False,
    meaning="The positives that occurred for each one that the probabilities promised: 1 is right, less is too few.",
    ignores="It does not see errors that cancel, such as low risks too low and high ones too high.",
    use_when="Use it to check the overall level of a risk, above all in a new population.",
    gamed_by="Giving every case the prevalence as its probability scores exactly 1.",
)
