"""The metrics of a positive class that count rows out of rows."""

from functools import partial

from confmat.metrics.definitions.class_metric import ClassMetric
from confmat.structs import replace

_rate = partial(ClassMetric, proportion=True)
_ALL_ROWS = "(TP + FN + FP* + TN)"

PRECISION = _rate(
    id="precision",
    name="Precision",
    synonyms=("PPV", "positive predictive value", "pos pred value"),
    template="TP / (TP + FP)",
    parts=lambda o: (o.tp, o.predicted_positives),
    undefined_without=("predicted_positives",),
    sklearn="0",
    meaning="Of the cases predicted positive, the share that really are.",
    ignores="It does not see the positives that were missed.",
    use_when="Use it when a false alarm is costly.",
    gamed_by="Answering positive only for the one surest case scores 1.",
)
RECALL = _rate(
    id="recall",
    name="Recall",
    synonyms=("sensitivity", "TPR", "true positive rate", "hit rate"),
    template="TP / (TP + FN)",
    parts=lambda o: (o.tp, o.positives),
    undefined_without=("positives",),
    sklearn="0",
    meaning="Of the cases that really are positive, the share that were found.",
    ignores="It does not see false alarms.",
    use_when="Use it when a miss is costly.",
    gamed_by="Answering positive for every case scores 1.",
)
SPECIFICITY = _rate(
    id="specificity",
    name="Specificity",
    synonyms=("TNR", "true negative rate", "selectivity"),
    template="TN / (TN + FP*)",
    parts=lambda o: (o.tn, o.negatives),
    undefined_without=("negatives",),
    meaning="Of the cases that really are negative, the share that were cleared.",
    ignores="It does not see the positive cases at all.",
    use_when="Use it beside recall, to see what finding positives costs the negatives.",
    gamed_by="Answering negative for every case scores 1.",
)
NPV = _rate(
    id="npv",
    name="Negative predictive value",
    short_name="NPV",
    synonyms=("neg pred value",),
    template="TN / (TN + FN*)",
    parts=lambda o: (o.tn, o.predicted_negatives),
    undefined_without=("predicted_negatives",),
    meaning="Of the cases predicted negative, the share that really are.",
    ignores="It does not see the cases predicted positive.",
    use_when="Use it to say how far an all-clear can be trusted.",
    gamed_by="When positives are rare, even guessing scores nearly 1.",
)
ERROR_RATES = (
    _rate(
        id="fpr",
        name="False positive rate",
        short_name="FPR",
        synonyms=("fall-out", "false alarm rate", "type I error rate"),
        template="FP / (FP* + TN)",
        parts=lambda o: (o.fp, o.negatives),
        undefined_without=("negatives",),
        higher_is_better=False,
        meaning="Of the cases that really are negative, the share that raised a false alarm.",
        ignores="It does not see the positive cases at all.",
        use_when="Use it when there is a budget for false alarms.",
        gamed_by="Never answering positive scores 0.",
    ),
    _rate(
        id="fnr",
        name="False negative rate",
        short_name="FNR",
        synonyms=("miss rate", "type II error rate"),
        template="FN / (FN + TP)",
        parts=lambda o: (o.fn, o.positives),
        undefined_without=("positives",),
        higher_is_better=False,
        meaning="Of the cases that really are positive, the share that were missed.",
        ignores="It does not see false alarms.",
        use_when="Use it when there is a budget for misses.",
        gamed_by="Answering positive for every case scores 0.",
    ),
    _rate(
        id="fdr",
        name="False discovery rate",
        short_name="FDR",
        template="FP / (FP + TP)",
        parts=lambda o: (o.fp, o.predicted_positives),
        undefined_without=("predicted_positives",),
        higher_is_better=False,
        meaning="Of the cases predicted positive, the share that are false alarms.",
        ignores="It does not see the positives that were missed.",
        use_when="Use it when someone has to follow up every alarm.",
        gamed_by="Answering positive only for the one surest case scores 0.",
    ),
    _rate(
        id="for",
        name="False omission rate",
        short_name="FOR",
        template="FN* / (FN* + TN)",
        parts=lambda o: (o.dismissed, o.predicted_negatives),
        undefined_without=("predicted_negatives",),
        higher_is_better=False,
        meaning="Of the cases predicted negative, the share that are really positive.",
        ignores="It does not see the cases predicted positive.",
        use_when="Use it to state the risk that is left after an all-clear.",
        gamed_by="When positives are rare, even guessing scores nearly 0.",
    ),
)
FPR, FNR, FDR, FOR = ERROR_RATES
JACCARD = _rate(
    id="jaccard",
    name="Jaccard index",
    short_name="Jaccard",
    synonyms=("IoU", "intersection over union", "threat score", "critical success index", "CSI"),
    template="TP / (TP + FP + FN)",
    parts=lambda o: (o.tp, o.tp + o.fp + o.fn),
    undefined_without=("positives",),
    sklearn="0",
    meaning="Of the cases that are positive or were predicted so, the share that are both.",
    ignores="It does not see true negatives.",
    use_when="Use it for overlap, as in segmentation; it ranks models just as F1 does.",
    gamed_by="Calling the commoner class positive raises it.",
)
_SHARES = (
    _rate(
        id="prevalence",
        name="Prevalence",
        synonyms=("base rate",),
        template=f"(TP + FN) / {_ALL_ROWS}",
        parts=lambda o: (o.positives, o.n),
        higher_is_better=None,
        meaning="The share of all cases that really are positive.",
        ignores="It describes the data and does not see the model.",
        use_when="Use it to judge precision, which guessing brings up to this level.",
        gamed_by="Balancing the test set changes it, and precision and F1 with it.",
    ),
    _rate(
        id="detection_rate",
        name="Detection rate",
        short_name="Detect. rate",
        template=f"TP / {_ALL_ROWS}",
        parts=lambda o: (o.tp, o.n),
        meaning="The share of all cases that are positives which were found.",
        ignores="It does not tell a false alarm from a true negative.",
        use_when="Use it to say how many finds to expect from a number of cases.",
        gamed_by="Answering positive for every case brings it to its limit, the prevalence.",
    ),
    _rate(
        id="detection_prevalence",
        name="Detection prevalence",
        short_name="Detect. prev",
        synonyms=("predicted positive rate",),
        template=f"(TP + FP) / {_ALL_ROWS}",
        parts=lambda o: (o.predicted_positives, o.n),
        higher_is_better=None,
        meaning="The share of all cases that were predicted positive.",
        ignores="It does not see whether those predictions are right.",
        use_when="Use it to plan the work that alarms will cause.",
        gamed_by="Moving the threshold sets it to anything.",
    ),
)
PREVALENCE, DETECTION_RATE, DETECTION_PREVALENCE = _SHARES
SELECTION_RATE = replace(
    DETECTION_PREVALENCE,
    id="selection_rate",
    name="Selection rate",
    short_name="Selection",
    synonyms=("alert rate",),
    use_when="Use it to see whether groups are flagged equally often; it is the detection prevalence by another name.",
)
SHARES = (*_SHARES, SELECTION_RATE)
