"""What a column's name suggests that it holds."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

# Chinese, Japanese and Korean leave no space after a word.
_WORD = re.compile(r"真实|实际|正解|실제|정답|预测|予測|예측|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TRUTH = _set(
    "actual actuals true truth truths gold golden ground gt reference references ref obs observed expected real"
    " human manual expert annotated annotation"
    " aktual verdadero verdadeiro vrai vraie réel réelle gerçek истина истинный 真实 实际 正解 실제 정답"
)
_SURELY_TRUTH = _set("actual true truth gold gt observed")
_TARGET = _set("target targets")
_LABEL = _TARGET | _set("label labels class classes y")
_KIND = _set("correct outcome category categories answer tag tags")
_PREDICTION = _set(
    "pred preds predict predicts predicted prediction predictions hat scored guess guessed inferred forecast"
    " prediksi predicho predicha prediccion predicción predito predição previsto prédit prédite prédiction vorhersage"
    " tahmin предсказание 预测 予測 예측"
)
_PARSED = _set("parsed extracted")
_ANSWER = _PARSED | _set("output outputs response decision estimate estimated fitted assigned detected classified")
_INPUT = _set("input text prompt question query sentence title summary description")
_MODEL = _set(
    "model svm svc rf lr knn nb xgb xgboost lgbm lightgbm catboost forest logistic logreg tree mlp cnn lstm bert"
    " gpt llm ai auto machine system classifier baseline ensemble"
)
_LOGIT = _set("logit logits margin")
_CONFIDENCE = _set("confidence confidences conf certainty")
_TOP = _set("top max")
_FOLD = _set("fold folds kfold cv resample")
_SCORE = _set("p prob probs proba probas probability probabilities score scores logit logits softmax") | _CONFIDENCE
_FILLER = _set("y label labels class value values model clf positive pos test val raw max top 1 of the")
_PLAIN = _TRUTH | _LABEL | _KIND | _set("value values clf test val name names id ids idx index of the 标签 类别 值")
_ABOUT_A_PREDICTION = _set(
    "correct right wrong time timestamp date ms latency rank count len length tokens entropy reason explanation"
    " rationale version"
)
_VERDICT = _set("correct right wrong ok error match matches valid hit")
_NOT_A_MODELS_SCORE = _set("threshold cutoff bleu rouge iou std stdev var entropy rank")
_OF_A_ROLE = _PREDICTION | _SCORE | _FILLER | _SURELY_TRUTH | _TARGET | _set("decision function margin is id ids idx")
_ID = _set("id ids uid uuid guid qid idx key inst filename fname filepath path url")
_ID_ALONE = _set("index row file image img sample instance example item name imagename rowid passengerid imageid")
_PEOPLE = _set("patient participant speaker user customer person author")
_POSITION = _set("batch step inst token word position chunk shard worker gpu")
_COUNT = _set("count counts n cnt freq frequency total num number cases occurrences")
_COUNTED = _set("of rows row samples sample records record obs observations examples instances items star")
_COUNT_ALONE = _set("nrows numrows rowcount rows len size f0 count1 countstar")
_SHARE = _set("pct percent percentage share prop proportion fraction")
_RUN = _set(
    "model system arm run method algorithm algo classifier learner variant experiment checkpoint epoch seed repeat"
    " version approach estimator"
)
_SPLIT = _set("split set subset partition phase stage dataset")
_STAGE = _set("train training test testing val valid validation dev holdout")
_METRIC = _set("precision recall f1 f1score fscore accuracy support auc rocauc sensitivity specificity mcc kappa")
_OUTCOMES = {"truepositive": "tp", "falsenegative": "fn", "falsepositive": "fp", "truenegative": "tn"}

# Names written without separators, such as TRUELABEL or ypred.
_JOINED = re.compile(
    r"(y|ground|clf)?(true|truth|actual|gold|target|test|hat|preds?|predicted|predictions?|scored)?"
    r"(labels?|class|value|proba?|probability|score)?"
)


class Truth(IntEnum):
    """How surely a name means the truth."""

    NO = 0
    HINTED = 1
    """Among other words: noisy_label."""
    KIND = 2
    """category, answer"""
    LABEL = 3
    SUBJECT = 4
    """species, beside predicted_species"""
    SAID = 5
    """actual, gold_label"""


@lru_cache(maxsize=2**16)
def words(name: str) -> tuple[str, ...]:
    found = [word.casefold() for word in _WORD.findall(name)]
    joined = _JOINED.fullmatch(found[0]) if len(found) == 1 else None
    return tuple(filter(None, joined.groups())) if joined else tuple(found)


def squashed(name: str) -> str:
    return "".join(words(name))


def _has(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def truth_strength(name: str) -> Truth:
    if not _has(name, _TRUTH | _LABEL | _KIND) or _has(name, _PREDICTION | _SCORE):
        return Truth.NO
    if outcome_name(name) or names_count(name) or rank_of(name) or squashed(name) == "iscorrect":
        return Truth.NO
    own = set(words(name))
    if own & _TRUTH and own <= _PLAIN | _ANSWER:
        return Truth.SAID
    if own <= _PLAIN:
        return Truth.SAID if squashed(name) in ("ytest", "yval") else Truth.LABEL if own & _LABEL else Truth.KIND
    if "." in name and not names_answer(name):  # A nested field, such as doc.gold.
        return max(truth_strength(name.replace(".", "_")), truth_strength(name.rpartition(".")[2]))
    return Truth.LABEL if own & _SURELY_TRUTH else Truth.HINTED


def says_truth(name: str) -> bool:
    strength = truth_strength(name)
    return strength == Truth.SAID or (strength > Truth.NO and _has(name, _TRUTH | _TARGET))


def names_prediction(name: str) -> bool:
    return _has(name, _PREDICTION)


def names_answer(name: str) -> bool:
    """A weaker hint of a prediction, such as "output" or a kind of model."""
    return _has(name, _ANSWER | _MODEL) or squashed(name) in ("result", "classification") or rank_of(name) == 1


def rank_of(name: str) -> int:
    """The 2 of top2_label, a model's second choice. 0 for any other name."""
    found = re.search(r"(?:^| )top ([0-9]{1,3})(?: |$)", " ".join(words(name)))
    return int(found[1]) if found else 0


def rawness(name: str) -> int:
    """Lowest for a label that was parsed out of a model's text, and highest for that text."""
    return ("raw" in words(name)) - _has(name, _PARSED)


def names_input(name: str) -> bool:
    """Whether the column is named as what the model was given."""
    return set(words(name)) <= _INPUT and bool(words(name))


def answered_subject(name: str) -> frozenset[str]:
    """The "diagnosis" of ai_diagnosis."""
    return subject(name) - _ANSWER - _MODEL if names_answer(name) else frozenset()


def describes_prediction(name: str) -> bool:
    """Such as prediction_time or is_correct."""
    return (_has(name, _ABOUT_A_PREDICTION) and not names_score(name)) or outcome_name(name) is not None


def names_runner_up(name: str) -> bool:
    return rank_of(name) > 1


def names_verdict(name: str) -> bool:
    """Whether a flag of this name could say that each prediction was right or wrong."""
    return _has(name, _VERDICT)


def names_score(name: str) -> bool:
    if _has(name, _NOT_A_MODELS_SCORE) or squashed(name) in ("pvalue", "pval", "f1score", "zscore"):
        return False
    return _has(name, _SCORE) or squashed(name) in ("decisionfunction", "margin", "logodds")


def names_output(name: str) -> bool:
    return names_prediction(name) or names_score(name)


def may_be_a_feature(name: str) -> bool:
    """Such as credit_score, which is named for neither a probability nor a model."""
    return "score" in words(name) and bool(subject(name)) and not (names_answer(name) or names_prediction(name))


def names_confidence(name: str) -> bool:
    return _has(name, _CONFIDENCE) or names_top_score(name)


def names_top_score(name: str) -> bool:
    return _has(name, _TOP)


def names_logit(name: str) -> bool:
    return _has(name, _LOGIT) or squashed(name) in ("decisionfunction", "logodds")


def subject(name: str) -> frozenset[str]:
    """The words of a name that say nothing of its role: a model's name, a class or the thing predicted."""
    return frozenset(words(name)) - _OF_A_ROLE


def has_id_word(name: str) -> bool:
    return _has(name, _ID) or squashed(name) in _ID_ALONE


def names_id(name: str) -> bool:
    """Not label_id or pred_idx, which are class numbers."""
    return has_id_word(name) and truth_strength(name) < Truth.KIND and not (names_prediction(name) or names_count(name))


def names_owner(name: str) -> bool:
    """Whether the column names someone or something that may have several cases, as patient_id and speaker do."""
    own = set(words(name)) - _ID - _ID_ALONE
    return bool(own) and (own <= _PEOPLE or names_id(name))


def names_case(name: str) -> bool:
    """Whether rows that share this column's value could be about one case, or one owner of cases."""
    is_bookkeeping = _has(name, _RUN | _FOLD | _SPLIT | _POSITION)
    return (names_id(name) or names_owner(name)) and not is_bookkeeping


def is_nameless(name: str) -> bool:
    return re.fullmatch(r"column\d+|Unnamed: \d+|__index_level_0__|\.\.\.1", name) is not None


def is_placeholder(name: str) -> bool:
    """A name that a program made up from the column's place."""
    return is_nameless(name) or re.fullmatch(r"(V|X|Var|_c|column_|level_|f)?\d{1,4}", name) is not None


def names_count(name: str) -> bool:
    own = set(words(name))
    return (
        (bool(own & _COUNT) and own <= _COUNT | _COUNTED)
        or squashed(name) in _COUNT_ALONE
        or name.lower().startswith("count(")
    )


def names_share(name: str) -> bool:
    return _has(name, _SHARE) or name.strip() == "%"


def names_sample_weight(name: str) -> bool:
    return squashed(name) in ("sampleweight", "sampleweights")


def names_run(name: str) -> bool:
    own = set(words(name)) - {"name", "id", "nr", "number", "type"}
    is_stage_flag = len(own) == 2 and "is" in own and bool(own & _STAGE)
    return (bool(own) and own <= _RUN) or is_stage_flag or name == "source_file"


def names_split(name: str) -> bool:
    return _has(name, _SPLIT)


def names_stage(value: str) -> bool:
    return _has(value, _STAGE)


def names_fold(name: str) -> bool:
    return _has(name, _FOLD)


def ends_with_a_series(name: str) -> bool:
    """Whether a number after this name would count folds or runs."""
    return not (_FOLD | _RUN).isdisjoint(words(name)[-1:])


def names_metric(name: str) -> bool:
    return squashed(name) in _METRIC


def outcome_name(text: str) -> str | None:
    """tp, fn, fp or tn, however it is written."""
    name = squashed(text).removesuffix("s")
    return name if name in _OUTCOMES.values() else _OUTCOMES.get(name)


def names_role(name: str) -> bool:
    """Whether a cell reads as the heading of an evaluation file, and not as a sentence that uses such a word."""
    return len(words(name)) <= 3 and (truth_strength(name) >= Truth.KIND or names_output(name))


def name_both_sides(names: Iterable[str]) -> bool:
    """Whether these are the headings of a truth and of what a model said."""
    short = [name for name in names if len(words(name)) <= 6]
    truths = {name for name in short if truth_strength(name) >= Truth.KIND}
    return bool(truths) and any(names_output(name) or names_answer(name) for name in short if name not in truths)
