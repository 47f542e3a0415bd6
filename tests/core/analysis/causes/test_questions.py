"""The narrower questions, the figures in a sentence, and inputs with nothing to search."""

import numpy as np
import pandas as pd
import pytest

from confmat import InputError, evaluate


def table(*groups):
    """Each group is a light, a place, a truth, a prediction and a number of rows."""
    rows = [group[:4] for group in groups for _ in range(group[4])]
    return pd.DataFrame(rows, columns=["light", "place", "actual", "predicted"])


def pets(counts):
    """`counts` gives the cells, in rows of cat and dog, for each light and place."""
    cells = [(actual, predicted) for actual in ("cat", "dog") for predicted in ("cat", "dog")]
    return table(*((*key, *cell, n) for key, sizes in counts.items() for cell, n in zip(cells, sizes, strict=True)))


PETS = pets(
    {
        ("dim", "in"): (40, 60, 10, 90),
        ("dim", "out"): (40, 60, 50, 50),
        ("bright", "in"): (270, 30, 30, 270),
        ("bright", "out"): (270, 30, 150, 150),
    }
)


def test_a_sentence_has_the_rows_own_figures():
    frame = pets({("dim", "in"): (100, 100, 10, 90), ("bright", "in"): (400, 100, 100, 900)})
    (cause,) = evaluate(frame, positive="cat").causes()
    # In bright light 20% of cats and 10% of dogs are wrong, so 200 cats and 100 dogs should have 50 errors.
    assert (cause.rows, cause.errors, cause.expected_errors) == pytest.approx((300, 110, 50))
    assert cause.text == (
        'Errors gather where light is "dim": 37% of 300 cases, against 17% expected.'
        " About 60 extra errors, mostly misses."
    )


def test_misses_and_false_alarms_have_causes_of_their_own():
    evaluation = evaluate(PETS, positive="cat")
    (misses,), (alarms,) = evaluation.causes("misses"), evaluation.causes("false-alarms")
    assert misses.text.startswith('Misses of "cat" gather where light is "dim": 60% of 200 "cat" cases, against 10%')
    assert alarms.text.startswith('False alarms for "cat" gather where place is "out": 50% of 400 "dog" cases')
    assert (misses.where, misses.filter) == ("actual = 'cat' AND light = 'dim'", "light = 'dim'")
    assert evaluation.filter(alarms.where).n == 400


def test_a_column_that_works_in_opposite_ways_in_two_classes_is_found_in_each():
    frame = pets({("dim", "in"): (300, 200, 50, 450), ("bright", "in"): (450, 50, 200, 300)})
    found = {cause.where for cause in evaluate(frame, positive="cat").causes()}
    assert found == {"actual = 'cat' AND light = 'dim'", "actual = 'dog' AND light = 'bright'"}


def test_a_cell_is_set_against_the_rest_of_its_class():
    rng = np.random.default_rng(0)
    words = rng.choice(["my", "card", "was", "lost", "late", "fee", "twice", "app", "bank", "why"], (900, 3))
    text = pd.Series([" ".join(line) for line in words])
    predicted = np.where(text.str.contains("fee") & (rng.random(900) < 0.6), "billing", "refund")
    predicted = np.where(text.str.contains("app") & (rng.random(900) < 0.6), "other", predicted)
    frame = pd.DataFrame({"text": text, "actual": ["refund"] * 880 + ["billing", "other"] * 10, "predicted": predicted})
    first = evaluate(frame).causes(cell=("refund", "billing"))[0]
    assert first.text.startswith('Cases of "refund" taken for "billing" gather where text has "fee"')
    assert first.words == {"text": ("fee",)}


def test_broken_rows_are_judged_among_those_that_the_first_model_got_right():
    rng = np.random.default_rng(0)
    old = PETS.assign(id=range(len(PETS)), camera=rng.choice(["a", "b", "c"], len(PETS)))
    flipped = rng.random(len(old)) < np.where(old.camera == "b", 0.4, 0.05)
    new = old.assign(predicted=np.where(flipped, np.where(old.predicted == "cat", "dog", "cat"), old.predicted))
    (cause,) = evaluate(old).causes("broken", other=evaluate(new.sample(frac=1, random_state=0)))
    was_right, here = old.actual == old.predicted, old.camera == "b"
    assert (cause.where, cause.errors) == ("camera = 'b'", (flipped & was_right & here).sum())
    assert cause.text.endswith(f"while {(flipped & ~was_right & here).sum()} cases there were fixed.")


def test_where_keeps_the_filter_in_force_and_leaves_out_rows_with_no_truth():
    frame = pd.concat([PETS, table(("dim", "in", None, "cat", 25))], ignore_index=True)
    evaluation = evaluate(frame, positive="cat")
    (cause,) = evaluation.filter("place = 'in' OR place = 'porch'").causes()
    assert cause.where.startswith("(place = 'in' OR place = 'porch') AND ")
    assert cause.where.endswith(" IS NOT NULL AND light = 'dim'")
    assert cause.rows == evaluation.filter(cause.where).n == 200


def test_counted_rows_give_the_same_causes_as_the_rows_themselves():
    counted = PETS.value_counts().reset_index(name="count")
    assert list(map(str, evaluate(counted).causes())) == list(map(str, evaluate(PETS).causes()))


def test_the_search_follows_a_threshold():
    frame = PETS.assign(score=np.where(PETS.actual == "cat", np.where(PETS.place == "in", 0.6, 0.9), 0.1))
    frame.loc[::9, "score"] = 0.3
    evaluation = evaluate(frame.drop(columns="predicted"), positive="cat", score_class="cat")
    assert not evaluation.causes()
    assert evaluation.at_threshold(0.7).causes()[0].description == 'place is "in"'


def test_a_multi_label_row_is_wrong_when_its_set_is():
    frame = PETS.assign(actual=PETS.actual + "|pet", predicted=PETS.predicted + "|pet")
    assert {cause.where for cause in evaluate(frame).causes()} == {"light = 'dim'", "place = 'out'"}


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        (PETS[["actual", "predicted"]], "There is no column to search."),
        (PETS.assign(predicted=PETS.actual), "There are no errors to explain."),
        (PETS.iloc[::400], "There are no errors to explain."),
        (PETS.iloc[::97], "No cause stands out"),
        (PETS.assign(predicted="cat"), "No cause stands out"),
    ],
)
def test_with_nothing_to_find_it_says_why(frame, said):
    causes = evaluate(frame).causes()
    assert not causes
    assert str(causes).startswith(said)


def test_questions_that_cannot_be_asked_are_refused():
    three = evaluate(PETS.assign(actual=np.resize(["cat", "dog", "fox"], len(PETS))))
    for ask, said in (
        (lambda: three.causes("misses"), "say whose misses"),
        (lambda: three.causes("broken"), "need two models"),
        (lambda: three.causes("typos"), 'must be "errors", "misses"'),
        (lambda: three.causes(cell=("cat", "cow")), 'no class "cow"'),
        (lambda: three.causes(other=evaluate(PETS.iloc[:900])), "same rows"),
    ):
        with pytest.raises(InputError, match=said):
            ask()


def test_where_names_the_run_on_show():
    stacked = pd.concat([PETS.assign(split="train", predicted=PETS.actual), PETS.assign(split="test")])
    evaluation = evaluate(stacked.reset_index(drop=True), positive="cat")
    cause = evaluation.causes("misses")[0]
    assert cause.where == "split = 'test' AND actual = 'cat' AND light = 'dim'"
    assert evaluation.filter(cause.where).n == cause.rows == 200
