"""Which column holds the truth."""

from collections.abc import Sequence

from confmat.reading import vocabulary
from confmat.reading.columns.profile import Column, names_of
from confmat.reading.columns.unclear import ColumnsUnclear
from confmat.reading.table.table import Table
from confmat.reading.values import class_key, match_key
from confmat.reading.vocabulary import Truth
from confmat.text import listed, quoted

_MOST_COLUMNS_COMPARED = 12
NAME_BOTH = "Name them with --actual and --predicted."
_NAME_TRUTH = "Name it with --actual, or give the file that holds it with --truth."


def named_truth(table: Table, free: Sequence[Column], asked: Sequence[Column]) -> Column:
    """`asked` are the columns that the user named as predictions."""
    answers = list(asked) or [column for column in free if _is_output(column)]
    rest = [column for column in free if column not in answers and not vocabulary.names_runner_up(column.name)]
    strengths = _strengths(table, rest, answers)
    labelled = [answer for answer in answers if not answer.fractional]

    def shares_labels(column: Column) -> bool:
        return any(answer.overlap(column) >= 0.5 for answer in labelled)

    cases = [column for column in strengths if _numbers_the_cases(column, labelled)]
    if any(column not in cases and shares_labels(column) for column in strengths):
        strengths = {column: strength for column, strength in strengths.items() if column not in cases}
        rest = [column for column in rest if column not in cases]

    def unnamed_candidates() -> list[Column]:
        return [
            column
            for column in rest
            if not (column in strengths or column.is_id or vocabulary.names_count(column.name) or _is_verdict(column))
            if not vocabulary.names_input(column.name)
            if shares_labels(column) or _names_its_classes(column, answers)
        ]

    if not strengths:
        unnamed = unnamed_candidates()
        if not labelled and not unnamed:  # Beside scores alone, the one other column, if it has two classes.
            others = [column for column in rest if not column.is_id]
            unnamed = [column for column in others if len(others) == 1 and _could_be_binary_truth(column)]
        return _only_candidate(table, unnamed, bool(answers))

    predicted_subjects = {vocabulary.subject(answer.name) for answer in labelled}

    def rank(column: Column) -> tuple[bool, Truth, bool, bool, bool]:
        shares, strength = shares_labels(column), strengths[column]
        is_what_was_predicted = predicted_subjects == {vocabulary.subject(column.name)} != {frozenset()}
        return shares and strength > Truth.HINTED, strength, shares, not column.fractional, is_what_was_predicted

    highest = max(map(rank, strengths))
    best = [column for column in strengths if rank(column) == highest]
    if len(best) == 2 and not labelled and best[1].overlap(best[0]) >= 0.5 and _is_appended_answer(best[1]):
        best.pop()
    if len(best[0].labels) > 2:  # Names say more than numbers, except that 0 and 1 say which class is positive.
        best.sort(key=lambda column: vocabulary.has_id_word(column.name) and bool(column.numbers))
    truth, shares = best[0], shares_labels(best[0])
    if not shares:  # The same classes by name, where the best-named column has them by number.
        truth = next((other for other in strengths if shares_labels(other) and other.mirrors(truth)), truth)
        shares = shares_labels(truth)
    beyond_doubt = strengths[best[0]] == Truth.SAID and not (truth.unique and len(truth.values) > 2)
    outshone = (strengths[best[0]] == Truth.HINTED or not (shares or beyond_doubt)) and bool(unnamed_candidates())
    if not outshone and (len(best) == 1 or (bool(answers) and all(other.mirrors(best[0]) for other in best))):
        check_no_namesake(truth, [other for other in strengths if shares_labels(other) and not other.mirrors(truth)])
        return truth
    if not answers:
        raise ColumnsUnclear(table, "It is not clear which column is the truth.", NAME_BOTH)
    rivals = listed(names_of(best + unnamed_candidates()), last="or")
    raise ColumnsUnclear(table, f"The truth could be {rivals}.", _NAME_TRUTH)


def truth_by_order(table: Table, free: Sequence[Column], asked: Sequence[Column]) -> tuple[Column, bool]:
    """Where no name says anything, the first column of labels, and whether a second could as well be the truth."""
    labels = [column for column in free if column.filled and not column.fractional] or list(free)
    labels = [column for column in labels if not vocabulary.names_count(column.name)]
    if len(labels) > 1 and labels[0].is_id and not _ends_with_counts(labels):
        beside_scores = len(free) > len(labels) and labels[0].overlap(labels[1]) < 1
        labels = labels[1:] if len(labels) + len(asked) > 2 or beside_scores else labels
    if _ends_with_counts(labels):
        labels = labels[:2]
    if 2 < len(labels) <= _MOST_COLUMNS_COMPARED and not asked:  # Such as a word, its tag and the predicted tag.
        labels = [one for one in labels if any(one is not other and one.overlap(other) >= 0.5 for other in labels)]
        labels = labels if len(labels) == 2 and not labels[0].numbers else []
    if not labels or len(labels) + len(asked) > 2:
        raise ColumnsUnclear(table, "No header says which two columns hold the labels.", NAME_BOTH)
    if len(table.columns) == 1:
        raise ColumnsUnclear(table, "It has only one column.", "Name the file of true labels with --truth.")
    return labels[0], len(labels) == 2


def _ends_with_counts(labels: Sequence[Column]) -> bool:
    if len(labels) != 3 or not labels[2].numbers:
        return False
    first, second, third = labels
    return (
        second.overlap(first) >= 0.5
        and third.overlap(first) < 1
        and third.overlap(second) < (0.5 if first.is_id else 1)
    )


def check_no_namesake(truth: Column, rivals: Sequence[Column]) -> None:
    if any(column.name.lower() == f"{truth.name}_2".lower() for column in rivals):
        raise ColumnsUnclear(truth.table, f"Two columns are called {quoted(truth.name)}.", NAME_BOTH)


def score_after_label(column: Column) -> Column | None:
    """PyCaret and Hugging Face add their answer to a table as "label", followed by its confidence as "score"."""
    names = column.table.columns
    pair = names[names.index(column.name) :][:2]
    return Column(column.table, pair[1]) if [name.lower() for name in pair] == ["label", "score"] else None


def _is_appended_answer(column: Column) -> bool:
    score = score_after_label(column)
    return score is not None and score.fractional and min(score.numbers) >= 0.5


def _numbers_the_cases(column: Column, labelled: Sequence[Column]) -> bool:
    """Such as SAS's "Obs", whose first numbers are classes only by chance."""
    most_predicted = max((len(answer.labels) for answer in labelled), default=0)
    return column.unique and len(column.labels) >= 2 * most_predicted > 2 and bool(column.numbers)


def _could_be_binary_truth(column: Column) -> bool:
    return len(column.labels) == 2 and not vocabulary.names_answer(column.name) and not _is_correct_flag(column)


def _is_output(column: Column) -> bool:
    return vocabulary.names_output(column.name) and not vocabulary.describes_prediction(column.name)


def _subject_strengths(columns: Sequence[Column], answers: Sequence[Column]) -> dict[frozenset[str], Truth]:
    """What the model's columns are named for. The subject of a score may as well be the decision made from it."""
    predictions = [column for column in answers if vocabulary.names_prediction(column.name)]
    of_a_score = Truth.KIND if predictions else Truth.LABEL
    scores = [column for column in answers if column.fractional] or answers
    found = {vocabulary.subject(column.name): of_a_score for column in scores}
    found |= {vocabulary.subject(column.name): Truth.SUBJECT for column in predictions}
    if not answers and not any(vocabulary.truth_strength(column.name) for column in columns):
        found = {vocabulary.answered_subject(column.name): Truth.SUBJECT for column in columns}
    return {subject: strength for subject, strength in found.items() if subject}


def _strengths(table: Table, columns: Sequence[Column], answers: Sequence[Column]) -> dict[Column, Truth]:
    subjects = _subject_strengths(columns, answers)
    found = {}
    for column in columns:
        strength = vocabulary.truth_strength(column.name)
        by_subject = subjects.get(vocabulary.subject(column.name)) if subjects else None
        if by_subject and not (column.is_id or column.fractional):
            strength = max(strength, Truth.SAID if vocabulary.says_truth(column.name) else by_subject)
        if strength and (not _is_correct_flag(column) or _correct_is_the_truth(table, column, answers)):
            found[column] = strength
    # Beside the classes "real" and "fake", a column of fractions called "real" is a score.
    classes = {label for column in found if not column.fractional for label in column.labels}
    return {
        column: rank for column, rank in found.items() if not (match_key(column.name) in classes and column.fractional)
    }


def _is_verdict(column: Column) -> bool:
    return (vocabulary.names_verdict(column.name) or vocabulary.describes_prediction(column.name)) and column.is_flag


def _is_correct_flag(column: Column) -> bool:
    return vocabulary.squashed(column.name) in ("correct", "iscorrect") and column.is_flag


def _correct_is_the_truth(table: Table, column: Column, answers: Sequence[Column]) -> bool:
    """OpenML calls the truth "correct". Elsewhere only yes and no, predicted in those words, rule out a flag."""
    in_words = column.labels <= {"yes", "no", "y", "n"} and any(answer.overlap(column) > 0 for answer in answers)
    return in_words or {"repeat", "fold", "row_id"} <= set(table.columns)


def _names_its_classes(column: Column, answers: Sequence[Column]) -> bool:
    """Whether columns such as `.pred_oak` and `.pred_ash` are named after this column's labels."""
    if not 1 < len(column.labels) <= len(answers) + 1:
        return False
    names = [vocabulary.squashed(answer.name) for answer in answers if answer.fractional]
    found = sum(any(name.endswith(class_key(label)) for name in names) for label in column.labels)
    return found == min(len(column.labels), max(1, len(names)))


def _only_candidate(table: Table, candidates: Sequence[Column], has_answers: bool) -> Column:
    if not has_answers:
        raise ColumnsUnclear(table, "It is not clear which column is the truth and which the prediction.", NAME_BOTH)
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        question = f"The truth could be {listed(names_of(candidates), last='or')}, or in another file."
        raise ColumnsUnclear(table, question, _NAME_TRUTH)
    raise ColumnsUnclear(table, "It has predictions, but no column that is surely the truth.", _NAME_TRUTH)
