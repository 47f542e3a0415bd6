"""Measures of agreement and association, beyond Cohen's kappa."""

from __future__ import annotations

import math

import numpy as np

from confmat.matrix import ConfusionMatrix, Floats
from confmat.metrics.arithmetic import Numbers, difference, ratio
from confmat.metrics.definitions.matrix_metric import CellMetric, TallyMetric
from confmat.metrics.definitions.metric import EVERY_CELL
from confmat.metrics.definitions.overall import agreement_numbers
from confmat.metrics.outcomes import Outcomes, Tally
from confmat.text import format_count, format_value


def _pooled_terms(each: Outcomes) -> tuple[Numbers, ...]:
    """Errors, rows, and the ordered pairs that differ among all 2n labels, true and predicted together."""
    pooled = each.positives + each.predicted_positives
    return each.fn, each.positives, pooled * (each.negatives + each.spared + each.fn)


def _beyond(observed: Numbers, expected: Numbers) -> Numbers:
    """1 − observed / expected, for amounts of disagreement."""
    return ratio(difference(expected, observed), expected)


def _gwet(errors: Numbers, n: Numbers, differing: Numbers, kinds: Numbers) -> Numbers:
    return _beyond(ratio(errors, n), 1 - ratio(differing, 4 * n * n * (kinds - 1)))


def _differing_share(tally: Tally) -> float:
    return float(_pooled_terms(tally.answers)[2].sum() / (2 * tally.n) ** 2)


def _gwet_numbers(tally: Tally) -> str:
    return agreement_numbers(tally, ratio(_differing_share(tally), tally.answers.occurring.sum() - 1))


def _alpha_numbers(tally: Tally) -> str:
    expected = ratio(_differing_share(tally) * 2 * tally.n, 2 * tally.n - 1)
    return f"1 − {format_value(tally.errors / tally.n)} / {format_value(expected)}"


def _cell_shares(matrix: ConfusionMatrix) -> tuple[Floats, Floats]:
    """Each cell as a share of its row, and of its column."""
    return matrix.counts / matrix.actual_totals[matrix.rows], matrix.counts / matrix.column_totals[matrix.columns]


def _phi_squared(matrix: ConfusionMatrix) -> float:
    of_row, of_column = _cell_shares(matrix)
    return max(float(difference((of_row * of_column).sum(), 1.0)), 0.0)


def _freedom(matrix: ConfusionMatrix) -> int:
    return int(min(np.count_nonzero(matrix.actual_totals), np.count_nonzero(matrix.column_totals))) - 1


def _mutual_information(matrix: ConfusionMatrix) -> float:
    by_chance = matrix.column_totals[matrix.columns] / matrix.n
    excess = difference(_cell_shares(matrix)[0] / by_chance, 1.0)
    bits = np.where(excess == 0, 0.0, np.log2(_cell_shares(matrix)[0] / by_chance))
    return float((matrix.counts * bits).sum() / matrix.n)


def _entropy(counts: Floats) -> str:
    shares = counts[counts > 0] / counts.sum()
    return format_value(float(-(shares * np.log2(shares)).sum()))


AGREEMENT = (
    TallyMetric(
        id="scott_pi",
        name="Scott's pi",
        formula="(accuracy − pooled chance) / (1 − pooled chance)",
        terms=_pooled_terms,
        combine=lambda errors, n, differing: _beyond(4 * n * errors, differing),
        numbers=lambda t: agreement_numbers(t, 1 - _differing_share(t)),
        low=-1,
        meaning="Like kappa, but chance assumes that truth and model draw from the same class shares.",
        ignores="It does not see which side is the truth.",
        use_when="Use it for two interchangeable raters.",
        gamed_by="Testing on evenly sized classes raises it for the same model.",
    ),
    TallyMetric(
        id="gwet_ac1",
        name="Gwet's AC1",
        synonyms=("AC1",),
        formula="(accuracy − chance) / (1 − chance), with chance = Σ share × (1 − share) / (classes − 1)",
        terms=lambda o: (*_pooled_terms(o), o.occurring),
        combine=_gwet,
        numbers=_gwet_numbers,
        low=-1,
        meaning="Agreement beyond chance, where chance is taken to be small when one class dominates.",
        ignores="It hardly sees a rare class.",
        use_when="Use it for raters who agree almost always, yet get a low kappa.",
        gamed_by="Always answering a dominant class scores nearly 1.",
    ),
    TallyMetric(
        id="krippendorff_alpha",
        name="Krippendorff's alpha",
        short_name="Kripp. alpha",
        formula="1 − observed disagreement / expected disagreement",
        terms=_pooled_terms,
        combine=lambda errors, n, differing: _beyond(2 * (2 * n - 1) * errors, differing),
        numbers=_alpha_numbers,
        needs_whole=True,
        low=-1,
        meaning="Scott's pi with a correction for small samples; this is its form for unordered classes.",
        ignores="It does not see which side is the truth.",
        use_when="Use it to report how reliably two raters label the same cases.",
        gamed_by="Testing on evenly sized classes raises it for the same model.",
    ),
    CellMetric(
        id="cramers_v",
        name="Cramér's V",
        synonyms=("cramer_v",),
        formula="√(χ² / (all × (classes − 1)))",
        of_matrix=lambda m: math.sqrt(ratio(_phi_squared(m), _freedom(m))),
        numbers=lambda m: f"√({format_value(_phi_squared(m) * m.n)} / ({format_count(m.n)} × {_freedom(m)}))",
        numerator=EVERY_CELL,
        meaning="How strongly the prediction is tied to the truth, from 0 for not at all to 1.",
        ignores="It does not see whether the answers are right.",
        use_when="Use it when the two sides name their classes differently, as clusters do.",
        gamed_by="A model that always swaps two classes still scores 1.",
    ),
    CellMetric(
        id="mutual_information",
        name="Mutual information",
        short_name="Mutual info",
        synonyms=("MI",),
        formula="H(actual) + H(predicted) − H(both), in bits",
        of_matrix=_mutual_information,
        numbers=lambda m: f"{_entropy(m.actual_totals)} + {_entropy(m.column_totals)} − {_entropy(m.counts)}",
        numerator=EVERY_CELL,
        high=math.inf,
        meaning="How many bits the prediction tells about the truth.",
        ignores="It does not see whether the answers are right.",
        use_when="Use it to see whether a model knows something, even under the wrong names.",
        gamed_by="Splitting the answers into more classes never lowers it.",
    ),
)
