"""The metrics of a positive class that combine two rates."""

from functools import cache

from confmat.metrics.arithmetic import difference
from confmat.metrics.definitions.class_metric import ClassMetric

_UNLIMITED = float("inf")

F1 = ClassMetric(
    id="f1",
    name="F1",
    synonyms=("F-measure", "F-score", "Dice", "Dice coefficient"),
    template="2 × TP / (2 × TP + FP + FN)",
    parts=lambda o: (2 * o.tp, 2 * o.tp + o.fp + o.fn),
    undefined_without=("positives",),
    sklearn="0",
    meaning="The harmonic mean of precision and recall, 2PR / (P + R), which is high only when both are.",
    ignores="It does not see true negatives, so it changes with the positive class.",
    use_when="Use it when positives are rare, and misses and false alarms cost about the same.",
    gamed_by="Calling the commoner class positive and always answering it scores high.",
)


@cache
def f_beta(beta: float) -> ClassMetric:
    if beta == 1:
        return F1
    miss = beta**2
    favoured, cheap = ("recall", "false alarms") if beta > 1 else ("precision", "misses")
    return ClassMetric(
        id=f"f{beta:g}",
        name=f"F{beta:g}",
        synonyms=("F-beta",) if beta == 2 else (),
        template=f"{1 + miss:g} × TP / ({1 + miss:g} × TP + FP + {miss:g} × FN)",
        parts=lambda o: ((1 + miss) * o.tp, (1 + miss) * o.tp + o.fp + miss * o.fn),
        undefined_without=("positives",),
        sklearn="0",
        meaning=f"F-beta with beta {beta:g}: like F1, but {favoured} matters {max(beta, 1 / beta):g} times as much.",
        ignores=F1.ignores,
        use_when=f"Use it when {cheap} are the cheaper kind of error.",
        gamed_by=f"Trading many {cheap} for a little {favoured} raises it.",
    )


COMBINED = (
    ClassMetric(
        id="informedness",
        name="Informedness",
        synonyms=("Youden's J", "Youden", "Youden index", "bookmaker informedness"),
        template="TP / (TP + FN) + TN / (TN + FP*) − 1",
        parts=lambda o: (difference(o.tp * o.tn, o.fn * (o.fp + o.stray_negatives)), o.positives * o.negatives),
        numerator=frozenset({"TP", "TN"}),
        low=-1,
        undefined_without=("positives", "negatives"),
        symmetric="binary",
        meaning="Recall plus specificity minus 1, so that guessing scores 0.",
        ignores="It does not see how rare positives are, so most alarms may still be false.",
        use_when="Use it to choose a threshold when both classes matter equally.",
        gamed_by="With rare positives, many false alarms hardly lower it.",
    ),
    ClassMetric(
        id="markedness",
        name="Markedness",
        synonyms=("deltaP",),
        template="TP / (TP + FP) + TN / (TN + FN*) − 1",
        parts=lambda o: (difference(o.tp * o.tn, o.fp * o.dismissed), o.predicted_positives * o.predicted_negatives),
        numerator=frozenset({"TP", "TN"}),
        low=-1,
        undefined_without=("predicted_positives", "predicted_negatives"),
        symmetric="binary",
        meaning="Precision plus NPV minus 1: how far both answers can be trusted, where guessing scores 0.",
        ignores="It does not see what share of the positives were found.",
        use_when="Use it when people act on both answers.",
        gamed_by="With rare positives, flagging only the surest case scores nearly 1.",
    ),
    ClassMetric(
        id="g_mean",
        name="G-mean",
        synonyms=("geometric mean",),
        template="√(TP × TN / ((TP + FN) × (TN + FP*)))",
        parts=lambda o: (o.tp * o.tn, o.positives * o.negatives),
        root=True,
        undefined_without=("positives", "negatives"),
        symmetric="binary",
        meaning="The geometric mean of recall and specificity, which is 0 if either is.",
        ignores="It does not see how rare positives are, so most alarms may still be false.",
        use_when="Use it when neither class may be given up.",
        gamed_by="Tossing a coin scores 0.5.",
    ),
    ClassMetric(
        id="fowlkes_mallows",
        name="Fowlkes-Mallows index",
        short_name="Fowlkes-M.",
        synonyms=("FM", "G-measure", "Ochiai"),
        template="TP / √((TP + FP) × (TP + FN))",
        parts=lambda o: (o.tp * o.tp, o.predicted_positives * o.positives),
        root=True,
        undefined_without=("positives", "predicted_positives"),
        meaning="The geometric mean of precision and recall.",
        ignores="It does not see true negatives.",
        use_when="Use it in place of F1 to be gentler on a gap between precision and recall.",
        gamed_by="Answering positive for every case scores the square root of the prevalence.",
    ),
    ClassMetric(
        id="lr_positive",
        name="Positive likelihood ratio",
        short_name="LR+",
        synonyms=("PLR",),
        template="(TP / (TP + FN)) / (FP / (FP* + TN))",
        parts=lambda o: (o.tp * o.negatives, o.positives * o.fp),
        numerator=frozenset({"TP", "FN"}),
        denominator=frozenset({"FP", "TN"}),
        high=_UNLIMITED,
        undefined_without=("positives", "negatives", "fp"),
        sklearn="nan",
        meaning="How many times a positive answer multiplies the odds that the case is positive.",
        ignores="It does not see how rare positives are to begin with.",
        use_when="Use it to carry a result over to a population with another prevalence.",
        gamed_by="A very strict threshold makes it huge while finding almost nothing.",
    ),
    ClassMetric(
        id="lr_negative",
        name="Negative likelihood ratio",
        short_name="LR−",
        synonyms=("NLR",),
        template="(FN / (TP + FN)) / (TN / (FP* + TN))",
        parts=lambda o: (o.fn * o.negatives, o.positives * o.tn),
        numerator=frozenset({"TP", "FN"}),
        denominator=frozenset({"FP", "TN"}),
        high=_UNLIMITED,
        higher_is_better=False,
        undefined_without=("positives", "negatives", "tn"),
        sklearn="nan",
        meaning="How many times a negative answer multiplies the odds that the case is positive.",
        ignores="It does not see how rare positives are to begin with.",
        use_when="Use it to judge how well a negative answer rules a case out.",
        gamed_by="A very lax threshold brings it near 0 while clearing almost nothing.",
    ),
    ClassMetric(
        id="diagnostic_odds_ratio",
        name="Diagnostic odds ratio",
        short_name="Odds ratio",
        synonyms=("DOR",),
        template="(TP × TN) / (FP × FN)",
        parts=lambda o: (o.tp * o.tn, o.fp * o.fn),
        high=_UNLIMITED,
        undefined_without=("positives", "negatives", "fp", "fn"),
        symmetric="without strays",
        meaning="The odds of a positive answer for a positive case, over the odds for a negative case.",
        ignores="It does not see which kind of error is made.",
        use_when="Use it to compare tests across studies with different prevalence.",
        gamed_by="Driving either kind of error near zero makes it huge.",
    ),
    ClassMetric(
        id="lift",
        name="Lift",
        template="(TP / (TP + FP)) / ((TP + FN) / (TP + FN + FP* + TN))",
        parts=lambda o: (o.tp * o.n, o.predicted_positives * o.positives),
        numerator=frozenset({"TP", "FP"}),
        denominator=frozenset({"TP", "FN", "FP", "TN"}),
        high=_UNLIMITED,
        undefined_without=("positives", "predicted_positives"),
        meaning="Precision over prevalence: how many times better the model picks positives than chance does.",
        ignores="It does not see what share of the positives were found.",
        use_when="Use it when only a few cases can be acted on.",
        gamed_by="Flagging only the surest case brings it to its limit.",
    ),
)
