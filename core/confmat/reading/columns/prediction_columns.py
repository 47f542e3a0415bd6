"""Which columns hold predicted labels."""

from collections.abc import Sequence

from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.score_columns import ScoreColumns
from confmat.reading.columns.truth_column import NAME_BOTH, check_no_namesake, score_after_label
from confmat.reading.columns.unclear import ColumnsUnclear
from confmat.reading.vocabulary import Truth
from confmat.text import listed, quoted


def find_predictions(
    free: Sequence[Column], truth: Column, scores: Sequence[ScoreColumns], only_answers: bool
) -> list[Column]:
    """`only_answers` is for columns that have no other reason to be there than as a model's answers."""
    free = [column for column in free if not vocabulary.describes_prediction(column.name) and not column.is_id]
    if any(vocabulary.rank_of(column.name) == 1 for column in free):
        free = [column for column in free if not vocabulary.names_runner_up(column.name)]
    named = [column for column in free if vocabulary.names_prediction(column.name) and not _numbers_rows(column, truth)]
    overlaps = {column: overlap for column in named if (overlap := column.overlap(truth))}
    if overlaps:
        best = max(overlaps.values())
        return sorted(_of_this_truth(list(overlaps), truth), key=lambda column: overlaps[column] < best / 2)

    named = [column for column in named if column.filled or not scores]
    rest = [column for column in free if _could_be_answers(column.name)]
    sharing = _sharing_labels(rest, truth)
    hinted = [column for column in sharing if _hints_at_answers(column.name)]
    holds_free_text = bool(named) and not named[0].numbers
    if named and (truth.is_flag or not (hinted or (sharing and holds_free_text))):
        return named[:1]  # The labels may yet meet through --names; if not, counting says so.
    if hinted:
        answers = [column for column in hinted if vocabulary.names_answer(column.name)] or hinted
        return sorted(answers, key=lambda column: vocabulary.rawness(column.name))
    labelled = [column for column in rest if not column.fractional and column.filled]
    if only_answers:
        likely = sharing or [column for column in labelled if vocabulary.truth_strength(column.name)] or labelled
        if len(likely) == 1 and (sharing or not scores):
            return likely
    if not sharing:
        # Free text, of which only some is a label.
        answers = [column for column in labelled if vocabulary.names_answer(column.name) and not scores]
        return [column for column in answers if len(rest) == 1 or (column.overlap(truth) and not column.numbers)]
    return _by_values_alone(sharing, truth, is_all_there_is=len(rest) == 1, has_scores=bool(scores))


def could_be_swapped(truth: Column, predicted: Sequence[Column]) -> bool:
    """A name such as "label" is given to predictions too, so it needs the other column's name to back it."""
    names = names_of(predicted[:1])
    is_backed = any(vocabulary.names_output(name) or vocabulary.names_answer(name) for name in names)
    return bool(names) and not is_backed and not vocabulary.says_truth(truth.name)


def check_label_is_no_prediction(truth: Column, free: Sequence[Column]) -> None:
    score = score_after_label(truth)
    if score is None or any(vocabulary.names_prediction(column.name) for column in free):
        return
    is_sure = min(score.numbers, default=0) >= 0.5
    rivals = [column for column in _sharing_labels(free, truth) if not _hints_at_answers(column.name)]
    if rivals and (is_sure or not truth.numbers):
        question = f"{quoted(truth.name)} could be the truth, or a prediction of {listed(names_of(rivals), last='or')}."
        raise ColumnsUnclear(truth.table, question, NAME_BOTH)


def _sharing_labels(columns: Sequence[Column], truth: Column) -> list[Column]:
    return [
        column for column in columns if column.overlap(truth) >= 0.5 and (truth.fractional or not column.fractional)
    ]


def _of_this_truth(named: Sequence[Column], truth: Column) -> list[Column]:
    """Where a file predicts several things, only those named for this one. Raw text, flags and scores come last."""
    subject = vocabulary.subject(truth.name)
    others = {vocabulary.subject(name) for name in truth.table.columns if vocabulary.says_truth(name)} - {subject}
    own = [column for column in named if subject and subject <= vocabulary.subject(column.name)]
    not_others = [column for column in named if vocabulary.subject(column.name) not in others - {frozenset()}]
    return sorted(
        own or not_others or named,
        key=lambda column: (
            vocabulary.names_verdict(column.name) or vocabulary.names_score(column.name),
            vocabulary.rawness(column.name),
        ),
    )


def _by_values_alone(sharing: list[Column], truth: Column, is_all_there_is: bool, has_scores: bool) -> list[Column]:
    # Beside 0 and 1, any yes-or-no feature shares the truth's labels.
    is_telling = not (truth.is_flag or truth.numbers)
    if has_scores and not is_telling:
        return []
    check_no_namesake(truth, sharing)
    if len(sharing) == 1 and (is_all_there_is or is_telling):
        return sharing
    question = f"The prediction could be {listed(names_of(sharing), last='or')}."
    raise ColumnsUnclear(truth.table, question, "Name it with --predicted, once for each model.")


def _numbers_rows(column: Column, truth: Column) -> bool:
    """prediction_id, as against pred_idx for a class's number."""
    return vocabulary.has_id_word(column.name) and column.unique and column.overlap(truth) < 1


def _could_be_answers(name: str) -> bool:
    other_jobs = (
        vocabulary.names_count,
        vocabulary.names_fold,
        vocabulary.names_sample_weight,
        vocabulary.names_verdict,
    )
    return not (
        any(names(name) for names in other_jobs) or vocabulary.says_truth(name) or vocabulary.names_prediction(name)
    )


def _hints_at_answers(name: str) -> bool:
    return (
        vocabulary.names_answer(name) or vocabulary.names_score(name) or vocabulary.truth_strength(name) > Truth.HINTED
    )
