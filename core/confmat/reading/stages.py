"""The names of splits: which of them are a model's training rows, and which were held out."""

from collections.abc import Iterable

from confmat.reading import vocabulary
from confmat.reading.values import match_key

TRAINING, VALIDATION, TEST = 1, 2, 3
_WORDS = {
    TRAINING: "train training trainval trn fit insample treino entrenamiento entraînement apprentissage 训练 训练集",
    VALIDATION: "val valid validation validate dev eval cv oof calibration 验证 验证集",
    TEST: "test testing holdout heldout hold held oos oot outofsample outoftime teste prueba 测试 测试集",
}
_STAGES = {word: stage for stage, words in _WORDS.items() for word in words.split()}


def stage_of(value: str, column: str = "") -> int:
    """TRAINING, VALIDATION or TEST, or 0 for a value that is no split's name. Under is_train, 1 is TRAINING."""
    flagged = _stage_in(column)
    if flagged and (key := match_key(value)) in ("0", "1", "yes", "no"):
        opposite = TEST if flagged == TRAINING else TRAINING
        return flagged if key in ("1", "yes") else opposite
    return _stage_in(value)


def _stage_in(text: str) -> int:
    words = (*vocabulary.words(text), vocabulary.squashed(text))
    return min((_STAGES[word] for word in words if word in _STAGES), default=0)


def of_earlier_stages(names: Iterable[str]) -> set[str]:
    """The names of training rows where some are held out, and of validation rows where some are a test's."""
    stages = {name: stage_of(name) for name in names}
    last = max(stages.values(), default=0)
    return {name for name, stage in stages.items() if 0 < stage < last}
