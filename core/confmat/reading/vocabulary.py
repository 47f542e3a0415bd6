"""What a column's name suggests that it holds. `parse` reads a name once; the rest ask it questions."""

import re
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import NamedTuple

OF_THE_TRUTHS_FILE = " (truth)"
"""Ends the name of a column that both of two joined files have. It says nothing of the column's role."""


class Word(StrEnum):
    """A kind of word, with the words of that kind. One word may be of several kinds."""

    TRUTH = "actual actuals true truth truths gold golden gt observed groundtruth aktual 真实 实际 正解 실제 정답"
    OFTEN_TRUTH = (
        "ground reference references ref obs expected real human manual expert annotated annotation asli"
        " sebenarnya verdadero verdadeiro vrai vraie réel réelle reel reelle reale gerçek gercek wahr tatsächlich"
        " истина истинный факт"
    )
    LABEL = "label labels lbl class classes y target targets clase klasse kelas etiqueta 标签 类别"
    KIND = "correct outcome category categories answer tag tags verdict"
    OUTCOME = (
        "churn churned exited attrition survived fraud fraudulent spam phishing species sentiment diagnosis"
        " defaulted malignant toxic anomaly fake clicked converted readmitted died approved admitted hired"
        " winner"
    )
    PREDICTION = (
        "pred preds predict predicts predicted prediction predictions hat scored guess guessed inferred forecast"
        " prediksi predicho predicha prediccion predicción predito predita predição previsto prevista previsao"
        " predit predite pronostico voorspelling predetto predizione"
        " previsão prédit prédite prédiction vorhersage tahmin предсказание прогноз 预测 予測 예측"
    )
    SCORE = "p prob probs proba probas probability probabilities score scores softmax sigmoid probabilitas 概率"
    CONFIDENCE = "confidence confidences conf certainty"
    MODEL = (
        "model svm svc rf lr knn xgb xgboost lgbm lightgbm catboost logistic logreg mlp cnn lstm bert roberta"
        " gpt llm classifier ensemble nn adaboost resnet vgg vit llama gemini mistral qwen vader textblob"
        " claude deepseek gemma mixtral lgb gbm distilbert deberta xlnet gru efficientnet mobilenet oof judge"
    )
    ANSWER = (
        "output outputs response completion generated generation decision estimate estimated fitted assigned"
        " detected classified parsed extracted ai auto machine system baseline forest tree got hyp"
        " recognized recognised nb dt"
    )
    PLAIN = (
        "value values clf test val name names id ids idx index of the is was has num int str encoded option"
        " choice letter flag key 值"
    )
    """Words that say how a label is written, and not what it is about."""
    RAW = "raw"
    PARSED = "parsed extracted"
    TOP = "top max"
    DETAIL = (
        "time timestamp date ms latency rank count len length tokens entropy reason explanation rationale version"
        " n has changed confident second"
    )
    RIGHT = "correct correctly correctness right acc"
    WRONG = "wrong incorrect misclassified mistake"
    MAYBE_RIGHT = "ok match matches valid hit"
    MAYBE_WRONG = "error"
    NO_SCORE = "threshold cutoff bleu rouge iou std stdev var entropy rank lower upper"
    INPUT = "input text prompt question query sentence title summary description"
    FEATURE = "sex gender male female age race married smoker " + INPUT
    ID = "id ids uid uuid guid qid idx key inst filename fname filepath path url"
    PERSON = "patient participant speaker user customer person author"
    POSITION = "batch inst token word position chunk shard worker gpu"
    COUNT = "count counts n cnt freq frequency total num number cases occurrences"
    COUNTED = "of rows row samples sample records record obs observations examples instances items star"
    SHARE = "pct percent percentage share prop proportion fraction"
    RUN = "model system arm run method algorithm algo classifier learner variant experiment version approach estimator"
    STEP = "epoch step checkpoint ckpt iteration iter round"
    REPEAT = "seed repeat repetition rep trial"
    FOLD = "fold folds kfold cv resample"
    EARLIER = "current previous prev prior"
    TRAINING = "train training"
    HELD_OUT = "test val"
    SPLIT = "split set subset partition phase stage dataset"

    @property
    def words(self) -> frozenset[str]:
        return _WORDS_OF[self]


class Truth(IntEnum):
    """How surely a name means the truth."""

    NO = 0
    HINTED = 1  # noisy_label
    KIND = 2  # category, answer
    LABEL = 3  # label, target
    LIKELY = 4  # actual_churn, reference
    SAID = 5  # actual, gold_label


def _any_of(*kinds: Word) -> frozenset[str]:
    return frozenset(word for kind in kinds for word in kind.value.split())


_WORDS_OF = {kind: _any_of(kind) for kind in Word}
_KINDS_OF = {word: {kind for kind, own in _WORDS_OF.items() if word in own} for word in _any_of(*Word)}
_PLAIN = _any_of(Word.TRUTH, Word.OFTEN_TRUTH, Word.LABEL, Word.KIND, Word.PLAIN)
_OF_A_ROLE = _any_of(Word.TRUTH, Word.LABEL, Word.PREDICTION, Word.SCORE, Word.CONFIDENCE, Word.PLAIN, Word.TOP) | {
    *"logit logits margin decision function model ground positive pos raw 1".split()
}
_ID_ALONE = {
    *"index row rowindex file image img sample instance example item name imagename rowid passengerid imageid".split()
}
_COUNT_ALONE = {*"nrows numrows rowcount rows len size f0 count1 countstar".split()}
_METRICS = {*"precision recall f1 f1score fscore accuracy support auc rocauc sensitivity specificity mcc kappa".split()}
_NO_SCORES = {*"pvalue pval f1score zscore truescore actualscore goldscore".split()}
_HELD_OUT_TRUTHS = {*"ytest yval testy testvalue testvalues".split()}
_OUTCOMES = {"truepositive": "tp", "falsenegative": "fn", "falsepositive": "fp", "truenegative": "tn"}

# Chinese, Japanese and Korean leave no space after a word.
_UNSPACED = "真实|实际|正解|실제|정답|预测|予測|예측|标签|类别|概率"
_WORD = re.compile(rf"{_UNSPACED}|[A-Z]+(?![a-z])|[A-Z]?(?:(?!{_UNSPACED})[^\W\dA-Z_])+|\d+")
# Words written without separators, such as TRUELABEL, ypred or actualchurn.
_JOINED = re.compile(
    r"(y|ground|clf)?(true|truth|actual|gold|target|test|hat|preds?|predicted|predictions?|scored)?"
    r"(labels?|class|classes|values?|proba?|probability|score)?"
    r"|(actual|predicted|prediction)([a-z]{4,})"
)
# In "swap=True", the word is a setting, and does not name the truth.
_SET_TO_TRUE = re.compile(r"(?i)= ?true(?![a-z])")
_TWO_WORD_MODEL = re.compile("randomforest|decisiontree|naivebayes|gradientboost|neuralnet|^top(class|label)$")


class Name(NamedTuple):
    """A column's name, taken apart: `raw_churn_pred` has the role PREDICTION, the qualifier RAW and a subject."""

    words: tuple[str, ...]
    kinds: frozenset[Word]
    """The roles and qualifiers that its words give it."""
    subject: frozenset[str]
    """The words that say nothing of its role: a model's name, a class or the thing predicted."""
    rank: int
    """The 2 of top2_label, a model's second choice. 0 for any other name."""

    def has(self, *kinds: Word) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def is_only(self, *kinds: Word) -> bool:
        """Whether it has a word of these kinds, and otherwise only plain words and numbers."""
        others = (word for word in self.words if word not in _PLAIN and not word.isdigit())
        return self.has(*kinds) and all(not _KINDS_OF.get(word, set()).isdisjoint(kinds) for word in others)


@lru_cache(maxsize=2**16)
def parse(name: str) -> Name:
    found: list[str] = []
    text = _SET_TO_TRUE.sub("=yes", name.removesuffix(OF_THE_TRUTHS_FILE))
    for word in map(str.casefold, _WORD.findall(text)):
        joined = _JOINED.fullmatch(word)
        found += filter(None, joined.groups()) if joined else [word]
    kinds = frozenset(kind for word in found for kind in _KINDS_OF.get(word, ()))
    if _TWO_WORD_MODEL.search("".join(found)):
        kinds |= {Word.MODEL}
    rank = re.search(r"(?:^| )top ([0-9]{1,3})(?: |$)", " ".join(found))
    return Name(tuple(found), kinds, frozenset(found) - _OF_A_ROLE, int(rank[1]) if rank else 0)


def words(name: str) -> tuple[str, ...]:
    return parse(name).words


@lru_cache(maxsize=2**16)
def squashed(name: str) -> str:
    """The name in lower case, without separators."""
    return "".join(words(name))


@lru_cache(maxsize=2**16)
def truth_strength(name: str) -> Truth:
    parsed = parse(name)
    if remark := re.fullmatch(r"(.+?) +\(.*\s.*\)", name):  # label (1 for yes, 0 for no)
        return truth_strength(remark[1])
    is_other = squashed(name) in ("iscorrect", "topclass", "toplabel") or parsed.words[:1] == ("has",)
    if names_output(name) or outcome_name(name) or names_count(name) or is_other or _is_by_a_model(parsed):
        return Truth.NO
    if set(parsed.words) - Word.ANSWER.words <= _PLAIN and parsed.has(Word.TRUTH, Word.OFTEN_TRUTH):
        is_sure = parsed.has(Word.TRUTH, Word.LABEL, Word.KIND, Word.ANSWER)
        return Truth.SAID if is_sure else Truth.LIKELY
    if set(parsed.words) - {"right"} <= _PLAIN:
        return _plain_strength(parsed)
    if "." in name and not names_answer(name):  # A nested field, such as doc.gold.
        return max(truth_strength(name.replace(".", "_")), truth_strength(name.rpartition(".")[2]))
    if parsed.has(Word.TRUTH):
        return Truth.LIKELY
    is_coordinate = parsed.words[-1] == "y"
    return Truth.HINTED if parsed.has(Word.OFTEN_TRUTH, Word.LABEL, Word.KIND) and not is_coordinate else Truth.NO


def _is_by_a_model(name: Name) -> bool:
    """True for a model's second choice, and for llm_annotation, though a person's annotation would be the truth."""
    is_annotation = not {"annotation", "annotated"}.isdisjoint(name.words) and not name.has(Word.TRUTH)
    return name.rank > 0 or (is_annotation and (name.has(Word.MODEL) or name.words[0] in ("ai", "auto", "machine")))


def _plain_strength(name: Name) -> Truth:
    is_right_answer = len(name.words) > 1 and name.words[0] in ("correct", "right")
    if is_right_answer or "".join(name.words) in _HELD_OUT_TRUTHS:
        return Truth.SAID
    if name.has(Word.LABEL):
        return Truth.LABEL
    return Truth.KIND if name.has(Word.KIND) else Truth.NO


def says_truth(name: str) -> bool:
    """Whether the name could hardly be a prediction's, as "label" and "answer" could."""
    strength = truth_strength(name)
    is_telling = parse(name).has(Word.TRUTH, Word.OFTEN_TRUTH) or "target" in squashed(name)
    return strength == Truth.SAID or (strength > Truth.NO and is_telling)


def names_prediction(name: str) -> bool:
    return parse(name).has(Word.PREDICTION)


def names_answer(name: str) -> bool:
    """Whether it has a weaker hint of a prediction: a kind of model, or a word such as "output" at either end."""
    parsed = parse(name)
    is_hinted = parsed.has(Word.MODEL) or not Word.ANSWER.words.isdisjoint((*parsed.words[:1], *parsed.words[-1:]))
    return is_hinted or squashed(name) in ("result", "classification") or parsed.rank == 1


def names_whole_answer(name: str) -> bool:
    """Whether it names a model or its answer and nothing else, unlike auto_pay or response_code."""
    parsed = parse(name)
    is_partly = parsed.has(Word.ANSWER) and not parsed.is_only(Word.ANSWER, Word.RAW, Word.INPUT)
    return names_answer(name) and (parsed.has(Word.MODEL) or not is_partly)


@lru_cache(maxsize=2**16)
def names_score(name: str) -> bool:
    is_other = parse(name).has(Word.NO_SCORE) or squashed(name) in _NO_SCORES
    return not is_other and (parse(name).has(Word.SCORE, Word.CONFIDENCE) or names_logit(name))


def names_logit(name: str) -> bool:
    return not {"logit", "logits"}.isdisjoint(words(name)) or squashed(name) in (
        "margin",
        "decisionfunction",
        "logodds",
    )


def names_output(name: str) -> bool:
    return names_prediction(name) or names_score(name)


def names_id(name: str) -> bool:
    """Whether it names an id. False for label_id or pred_idx, which are class numbers."""
    has_id_word = parse(name).has(Word.ID) or squashed(name) in _ID_ALONE
    return has_id_word and truth_strength(name) < Truth.KIND and not (names_prediction(name) or names_count(name))


def names_owner(name: str) -> bool:
    """Whether it names someone or something that may have several cases, as patient_id and speaker do."""
    own = set(words(name)) - Word.ID.words - _ID_ALONE
    return bool(own) and (own <= {*Word.PERSON.words, "sentence"} or names_id(name))


def names_cases(name: str) -> bool:
    """Whether rows that share this column's value could be about one case, or one owner of cases."""
    is_bookkeeping = parse(name).has(Word.RUN, Word.STEP, Word.REPEAT, Word.FOLD, Word.SPLIT, Word.POSITION)
    return (names_id(name) or names_owner(name)) and not is_bookkeeping


def is_nameless(name: str) -> bool:
    return re.fullmatch(r"column\d+|Unnamed: \d+|__index_level_\d__|\.\.\.1", name) is not None


def is_placeholder(name: str) -> bool:
    """Whether a program made the name up, from the column's place or for a count."""
    return (
        is_nameless(name)
        or names_count(name)
        or re.fullmatch(r"(V|X|Var|_c|column_|level_|f)?\d{1,4}", name) is not None
    )


def names_count(name: str) -> bool:
    if parse(name).has(Word.COUNT) and set(words(name)) <= Word.COUNT.words | Word.COUNTED.words:
        return True
    return squashed(name) in _COUNT_ALONE or name.lower().startswith("count(")


def names_sample_weight(name: str) -> bool:
    return squashed(name) in ("sampleweight", "sampleweights")


def names_run(name: str) -> bool:
    """Whether it could tell models, steps or repeats apart. The values must still bear that out."""
    own = set(words(name)) - {"name", "id", "nr", "number", "type", "global"}
    return (bool(own) and own <= Word.RUN.words | Word.STEP.words | Word.REPEAT.words) or name == "source_file"


def names_fold(name: str) -> bool:
    return parse(name).has(Word.FOLD)


def names_metric(name: str) -> bool:
    return squashed(name) in _METRICS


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
