"""What a column's name suggests that it holds."""

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")

_TRUTH = frozenset(
    "actual actuals true truth gold golden ground gt target targets reference ref obs observed expected real".split()
)
_LABEL = frozenset("label labels class classes y correct outcome category answer tag tags".split())
_PREDICTION = frozenset("pred preds predict predicted prediction predictions hat scored guess guessed".split())
_ANSWER = frozenset("output outputs response decision estimate estimated result".split())
_SCORE = frozenset("p prob probs proba probas probability probabilities score scores logit logits softmax".split())
_CONFIDENCE = frozenset({"confidence", "confidences", "conf", "certainty"})
_FILLER = frozenset("y label labels class value values model clf positive pos test val raw max top 1 of the".split())
_MODEL = frozenset(
    "model svm svc rf lr knn nb xgb xgboost lgbm lightgbm catboost forest logistic logreg tree mlp cnn lstm bert"
    " gpt llm baseline ensemble".split()
)
_ID = frozenset("id ids uid uuid guid qid idx key inst filename fname filepath path url".split())
_ID_ALONE = frozenset("index row file image img sample instance example item name imagename".split())
_COUNT = frozenset(
    "count counts n cnt freq frequency countstar count1 nrows numrows rowcount rows total num len size f0".split()
)
_RUN = frozenset(
    "model system arm run method algorithm algo classifier learner variant experiment checkpoint epoch seed repeat"
    " version approach estimator".split()
)
_SPLIT = frozenset("split set subset partition phase stage dataset".split())

# Names written without separators, such as TRUELABEL or ypred.
_JOINED = re.compile(
    r"(y|ground|clf)?(true|truth|actual|gold|target|test|hat|pred|predicted|prediction|scored)?"
    r"(labels?|class|value|proba?|probability|score)?"
)


@cache
def words(name: str) -> tuple[str, ...]:
    found = [word.casefold() for word in _WORD.findall(name)]
    joined = _JOINED.fullmatch(found[0]) if len(found) == 1 else None
    return tuple(filter(None, joined.groups())) if joined else tuple(found)


def squashed(name: str) -> str:
    return "".join(words(name))


def _has(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def truth_strength(name: str) -> int:
    """3 for a name that says only "truth", 2 for only "label", 1 for either among other words, else 0."""
    if names_prediction(name) or _has(name, _SCORE | _CONFIDENCE):
        return 0
    plain = set(words(name)) <= _TRUTH | _LABEL | _FILLER | {"name", "id", "idx", "index"}
    if _has(name, _TRUTH) or squashed(name) in ("ytest", "yval"):
        return 3 if plain else 1
    return (2 if plain else 1) if _has(name, _LABEL) else 0


def says_truth(name: str) -> bool:
    return truth_strength(name) > 0 and (_has(name, _TRUTH) or truth_strength(name) == 3)


def names_prediction(name: str) -> bool:
    return _has(name, _PREDICTION)


def names_answer(name: str) -> bool:
    """A weaker hint of a prediction, such as "output" or a kind of model."""
    return _has(name, _ANSWER | _MODEL)


def names_score(name: str) -> bool:
    return _has(name, _SCORE | _CONFIDENCE) or squashed(name) in ("decisionfunction", "margin")


def names_confidence(name: str) -> bool:
    return _has(name, _CONFIDENCE)


def names_logit(name: str) -> bool:
    return _has(name, frozenset({"logit", "logits", "margin"})) or squashed(name) in ("decisionfunction", "logodds")


def subject(name: str) -> frozenset[str]:
    """The words of a name that say nothing of its role: a model's name, a class or the thing predicted."""
    return frozenset(words(name)) - _PREDICTION - _SCORE - _CONFIDENCE - _FILLER - {"decision", "function", "margin"}


def names_id(name: str) -> bool:
    says_id = _has(name, _ID) or squashed(name) in _ID_ALONE or squashed(name) in ("rowid", "passengerid", "imageid")
    return says_id and truth_strength(name) < 2 and not names_prediction(name)


def is_nameless(name: str) -> bool:
    return re.fullmatch(r"column\d+|Unnamed: \d+|__index_level_0__|\.\.\.1", name) is not None


def names_count(name: str) -> bool:
    return squashed(name) in _COUNT


def names_sample_weight(name: str) -> bool:
    return squashed(name) in ("sampleweight", "sampleweights")


def names_run(name: str) -> bool:
    own = set(words(name)) - {"name", "id", "nr", "number", "type"}
    return (bool(own) and own <= _RUN) or name == "source_file"


def names_split(name: str) -> bool:
    return _has(name, _SPLIT)


def names_fold(name: str) -> bool:
    return _has(name, frozenset({"fold", "folds", "kfold", "cv", "resample"}))


def names_role(name: str) -> bool:
    """Whether a cell reads as the heading of an evaluation file, and not as a sentence that uses such a word."""
    return len(words(name)) <= 3 and (truth_strength(name) >= 2 or names_prediction(name) or names_score(name))
