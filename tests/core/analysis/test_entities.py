"""Entity metrics against a plain reading of the tags, through every way in and out."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from confmat import InputError, evaluate
from confmat.analysis.grouping import merge_classes
from tests.core.reading.cases import cells, cells_of, finding_ids, write

NAMES = ("entity_precision", "entity_recall", "entity_f1")
TRUTH = [["O", "B-LOC", "I-LOC", "O"], ["B-PER", "I-PER", "O", "B-LOC"], ["I-LOC", "O"]]
GUESS = [["O", "B-LOC", "O", "O"], ["B-PER", "I-PER", "B-ORG", "B-LOC"], ["I-LOC", "O"]]
EXPECTED = (3 / 5, 3 / 4, 2 / 3)


def spans(sentences):
    """The oracle: an entity is one tag that closes at once, or any tag with I's of its type and perhaps a last."""
    found = set()
    for number, tags in enumerate(sentences):
        text = "".join(f"{tag} " for tag in tags)
        for match in re.finditer(r"[BI]-(\w+) (?:I-\1 )*(?:[EL]-\1 )?|[ESLU]-(\w+) ", text):
            found.add((number, text[: match.start()].count(" "), match[0].count(" "), match[1] or match[2]))
    return found


def oracle(truth, guess):
    true, predicted = spans(truth), spans(guess)
    hits = len(true & predicted)
    parts = ((hits, len(predicted)), (hits, len(true)), (2 * hits, len(true) + len(predicted)))
    return tuple(above / below if below else None for above, below in parts)


def values(results):
    return tuple(map(results.value, NAMES))


def tagged(random, scheme, sentences, noise=0.15):
    """A truth that follows the scheme, and a guess in which any tag may stand anywhere."""
    single, first, last = {"BIO": "BBI", "IOB1": "III", "BIOES": "SBE", "BILOU": "UBL"}[scheme]
    truth = []
    for _ in range(sentences):
        tags = []
        for size in random.integers(0, 4, random.integers(1, 5)):
            kind = random.choice(["PER", "LOC"])
            marks = list(single if size == 1 else first + "I" * (size - 2) + last)
            if scheme == "IOB1" and tags and tags[-1].endswith(kind):
                marks[0] = "B"
            tags += [f"{mark}-{kind}" for mark in marks] if size else ["O"]
        truth.append(tags)
    truth[0] = ["O", f"{single}-PER", "O", *truth[0]]
    every = ["O", *(f"{mark}-{kind}" for mark in sorted({single, first, last, "I", "B"}) for kind in ("PER", "LOC"))]
    guess = [[str(random.choice(every)) if random.random() < noise else tag for tag in tags] for tags in truth]
    guess[0][0] = "O"
    return truth, guess


@settings(max_examples=24, deadline=None)
@given(st.sampled_from(["BIO", "IOB1", "BIOES", "BILOU"]), st.integers(0, 2**32), st.sampled_from([0, 0.15, 0.9]))
def test_every_scheme_matches_the_oracle(scheme, seed, noise):
    truth, guess = tagged(np.random.default_rng(seed), scheme, 12, noise)
    results = evaluate(truth, guess)
    assert values(results) == pytest.approx(oracle(truth, guess))
    low, high = results.interval("entity_f1")
    assert 0 <= low <= results.value("entity_f1") <= high <= 1


def token_frame():
    frame = pd.DataFrame({"sentence_id": range(3), "source": ["web", "news", "web"], "gold": TRUTH, "pred": GUESS})
    return frame.explode(["gold", "pred"], ignore_index=True)


def sentence_lines(truth, guess, **others):
    records = ({"labels": left, "predictions": right, **others} for left, right in zip(truth, guess, strict=True))
    return "".join(json.dumps(record) + "\n" for record in records)


def conll(*sides):
    return "\n".join(
        "".join(f'" {" ".join(tags)}\n' for tags in zip(*each, strict=True)) for each in zip(*sides, strict=True)
    )


FILES = {
    "conll": conll(TRUTH, GUESS),
    "a token a row": token_frame().to_csv(index=False),
    "numbered on the first token": token_frame()
    .assign(sentence_id=lambda frame: frame.sentence_id.mask(frame.sentence_id.duplicated()))
    .to_csv(index=False),
    "json lines": sentence_lines(TRUTH, GUESS),
    "printed lists": pd.DataFrame({"true_tags": TRUTH, "pred_tags": GUESS}).to_csv(index=False),
    "spaces": sentence_lines(map(" ".join, TRUTH), map(" ".join, GUESS)),
    "parquet": lambda path: pd.DataFrame({"ner_tags": TRUTH, "predictions": GUESS}).to_parquet(path),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_layout_gives_the_same_entities(tmp_path, content):
    results = evaluate(write(tmp_path / "tags", content))
    assert results.n == 10
    assert values(results) == pytest.approx(EXPECTED)


def test_two_files(tmp_path):
    results = evaluate(write(tmp_path / "guess", conll(GUESS)), truth=write(tmp_path / "truth", conll(TRUTH)))
    assert values(results) == pytest.approx(EXPECTED)


def test_numbers_with_names_and_ignored_places(tmp_path):
    lines = sentence_lines([[-100, 1, -100, 2, 0, -100], [0, 0, 1]], [[0, 1, 0, 2, 0, 1], [0, 0, 0]])
    results = evaluate(write(tmp_path / "a", lines), names=write(tmp_path / "names", "O\nB-PER\nI-PER\n"))
    assert (results.n, results.selection.skipped) == (6, 3)
    assert values(results) == pytest.approx((1, 1 / 2, 2 / 3))


def test_words_are_split_with_their_tags_and_the_rest_is_repeated():
    frame = pd.DataFrame({"words": [["Ida", "left"]], "book": "x", "gold": [["B-PER", "O"]], "pred": [["O", "O"]]})
    assert evaluate(frame).rows().to_numpy().tolist() == [["Ida", "x", "B-PER", "O", 1], ["left", "x", "O", "O", 1]]


def test_unequal_sentences_are_refused_or_counted_as_left_out(tmp_path):
    path = write(tmp_path / "a", sentence_lines([*TRUTH, ["O", "B-PER"], ["B-PER"]], [*GUESS, ["O"], []]))
    with pytest.raises(InputError, match="Row 4 has 2 true labels but 1"):
        evaluate(path)
    results = evaluate(path, skip_bad_rows=True)
    assert results.value("entity_recall") == pytest.approx(3 / 5)
    assert {"malformed-rows", "no-prediction"} <= finding_ids(results)


def test_an_entity_belongs_to_the_slice_of_its_first_token():
    results = evaluate(token_frame())
    assert values(results.filter("source = 'news'")) == pytest.approx(oracle(TRUTH[1:2], GUESS[1:2]))
    assert results.slices("source").entity_f1.to_dict() == pytest.approx({"news": 4 / 5, "web": 1 / 2})
    # Without its last token "B-LOC I-LOC" is still no match for "B-LOC O".
    assert results.filter("gold LIKE 'B-%'").value("entity_recall") == pytest.approx(2 / 3)


def test_merged_tags_merge_their_entities():
    results = evaluate([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "B-ORG"]])
    assert merge_classes(results, {"B-ORG": "B-LOC"}).value("entity_f1") == 1
    assert results.value("entity_f1") == 1 / 2
    assert merge_classes(results, {"B-PER": "name"}).value("entity_f1") is None


def test_what_has_no_entities():
    truth, guess = tagged(np.random.default_rng(0), "BIO", 60)
    frame = pd.DataFrame({"gold": truth, "pred": guess}).explode(["gold", "pred"])
    assert evaluate(frame).value("entity_f1") is not None
    assert evaluate(frame.sample(frac=1, random_state=0)).value("entity_f1") is None
    assert evaluate(frame.value_counts().reset_index()).value("entity_f1") is None
    for labels in (["A", "B", "O"], ["B", "O"], ["B-cell", "T-cell", "O"]):
        assert evaluate(labels, labels).value("entity_f1") is None


def test_sequences_that_are_no_tags_are_split_too():
    results = evaluate([["DET", "NOUN", "NOUN"], ["NOUN"]], [["DET", "NOUN", "VERB"], ["NOUN"]])
    assert cells_of(results) == cells("DET>DET NOUN>NOUN:2 NOUN>VERB")


def test_reports_lead_with_entities_and_open_again(tmp_path):
    results = evaluate(TRUTH, GUESS)
    text = results.report()
    assert text.index("Entity F1") < text.index("Accuracy")
    assert "token-accuracy" in finding_ids(results)
    assert results.entities_table().loc["LOC"].tolist() == pytest.approx([2, 3, 3, 2 / 3, 2 / 3, 2 / 3])
    assert results.failures("entity_f1>=0.6") == [] != results.failures("entity_f1>=0.7")
    assert results.failures("entity_f1[PER]>=1") == [] != results.failures("entity_f1[LOC]>=0.7")
    with pytest.raises(InputError, match="no type of entity"):
        results.failures("entity_f1[B-PER]>=1")
    saved = results.report("json")
    assert json.loads(evaluate(write(tmp_path / "a.json", saved)).report("json")) == json.loads(saved)


def test_models_are_compared_on_the_same_sentences():
    random = np.random.default_rng(1)
    truth, guess = tagged(random, "BIO", 200)
    better = [true if at % 4 == 0 else tags for at, (true, tags) in enumerate(zip(truth, guess, strict=True))]
    first, second = evaluate(truth, guess), evaluate(truth, better)
    change = first.compare(second).changes[0]
    assert (change.metric.id, change.beyond_chance) == ("entity_f1", True)
    assert change.change == pytest.approx(oracle(truth, better)[2] - oracle(truth, guess)[2])
    # The oracle for the interval is a bootstrap over sentences.
    counts = np.array(
        [
            [(len(spans([true]) & spans([tags])), len(spans([true])) + len(spans([tags]))) for tags in answers]
            for true, *answers in zip(truth, guess, better, strict=True)
        ]
    )
    sums = counts[random.integers(0, len(truth), (2000, len(truth)))].sum(axis=1)
    f1 = 2 * sums[..., 0] / sums[..., 1]
    assert first.interval("entity_f1") == pytest.approx(np.quantile(f1[:, 0], [0.025, 0.975]), abs=0.01)
    assert change.interval == pytest.approx(np.quantile(f1[:, 1] - f1[:, 0], [0.025, 0.975]), abs=0.01)


def test_stacked_runs_keep_their_own_entities():
    frame = pd.concat(
        [token_frame().assign(split="train", pred=lambda rows: rows.gold), token_frame().assign(split="test")]
    )
    assert values(evaluate(frame)) == pytest.approx(EXPECTED)


def test_only_entity_f1_is_the_same_whichever_column_is_the_truth(tmp_path):
    results = evaluate(write(tmp_path / "tags", FILES["conll"]))
    assert results.failures("entity_f1>=0.6") == []
    with pytest.raises(InputError, match="which labels are the truth"):
        results.failures("entity_recall>=0.6")


def test_only_a_column_of_sentences_parts_entities():
    frame = pd.DataFrame({"sentence": ["Ida Lund left"], "gold": [["B-A", "I-A", "O"]], "pred": [["B-A", "O", "O"]]})
    assert evaluate(frame).value("entity_f1") == 0
    assert evaluate(token_frame().drop(columns="sentence_id").assign(seq=range(10))).value("entity_recall") == 2 / 3


def test_types_with_spaces_and_a_truth_without_o():
    assert (
        evaluate([["B-Drug name", "I-Drug name"], ["B-Dose"]], [["B-Drug name", "O"], ["B-Dose"]]).value("entity_f1")
        == 0.5
    )


def test_padded_arrays():
    results = evaluate(np.array([[-100, 0, 1, 2], [-100, 0, -100, -100]]), np.array([[0, 0, 1, 0], [0, 0, 1, 1]]))
    assert cells_of(results) == cells("0>0:2 1>1 2>0")
    tags = np.array([["O", "B-A", "I-A"], ["B-A", "O", "[PAD]"]])
    assert evaluate(tags, np.char.replace(tags, "I-A", "O")).value("entity_f1") == 1 / 2


def test_one_short_prediction_does_not_turn_sequences_into_sets():
    truth = [[0, 0, 2 + at] for at in range(12)]
    with pytest.raises(InputError, match="Row 12 has 3 true labels but 2"):
        evaluate(truth, [*truth[:-1], [0, 0]])
