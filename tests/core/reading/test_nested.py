"""Values inside lists and structs."""

import json

import pyarrow
import pyarrow.parquet

from tests.core.reading.cases import BITS, GUESS, PETS, TRUTH, Refused, case, each

PAIRS = list(zip(TRUTH.split(), GUESS.split(), strict=True))


def rows(**fields):
    return [{"label": truth, **{name: make(guess) for name, make in fields.items()}} for truth, guess in PAIRS]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(records):
    return lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)


def scored(guess, classes=("cat", "dog")):
    return [{"label": name, "score": 0.8 if name == guess else 0.2} for name in classes]


def vectors(make):
    return [
        {"label": truth, "probability": make(score)} for truth, score in zip([1, 1, 1, 0], [1, 1, 0, 0], strict=True)
    ]


def sparse(score):
    return {"type": 0, "size": 2, "indices": [score], "values": [0.9]}


VERDICTS = rows(verdicts=lambda guess: [{"judge": "j", "decision": guess}])
STEPS = rows(steps=lambda guess: ["hm"] * len(guess * (guess == "cat")) + [guess])
LISTS = {
    "unasked": case(lines(VERDICTS), PETS, columns={"predicted": "verdicts[0].decision"}),
    "in a document": case(json.dumps(VERDICTS, indent=1), PETS),
    "in parquet": case(parquet(VERDICTS), PETS),
    "by name": case(lines(VERDICTS), PETS, predicted=("verdicts[0].decision",)),
    "an empty list is no prediction": case(lines([*VERDICTS, {"label": "dog", "verdicts": []}]), PETS + " dog>"),
    "grouped by the truth": case(
        json.dumps(
            {"total": 4, "by_class": {"cat": [{"pred": each} for each in GUESS.split()[:3]], "dog": [{"pred": "dog"}]}}
        ),
        PETS,
    ),
    "grouped by something else": case(
        json.dumps(
            {"north": [{"a": "cat", "b": "cat"}] * 2, "south": [{"a": "cat", "b": "dog"}, {"a": "dog", "b": "dog"}]}
        ),
        PETS,
        actual="a",
        predicted=("b",),
    ),
    "deep, by name": case(
        lines(rows(choices=lambda guess: [{"message": {"parts": [{"text": guess}]}}])),
        PETS,
        predicted=("choices[0].message.parts[0].text",),
    ),
    "from the end": case(lines(STEPS), PETS, predicted=("steps[-1]",)),
    "from the end, in parquet": case(parquet(STEPS), PETS, predicted=("steps[-1]",)),
    "in a cell of CSV": case('label,out\ncat,"[""cat""]"\ndog,oops\n', "cat>cat dog>", predicted=("out[0]",)),
    "a key that is not there": case(lines(VERDICTS), Refused("verdicts[0].nope"), predicted=("verdicts[0].nope",)),
    "the first of a set is no answer": case(
        lines(rows(found=lambda guess: [{"decision": guess}] * (1 + (guess == "cat")))), Refused("--predicted")
    ),
    "every class with its score": case(lines(rows(output=scored)), PETS, metrics={"roc_auc": 5 / 6}),
    "the best classes": case(lines(rows(output=lambda guess: scored(guess, ["eel", guess]))), PETS),
    "a vector's field by name": case(
        parquet(vectors(lambda score: {"type": 1, "values": [0.5, score * 0.7]})), BITS, score=("probability.values",)
    ),
    "sparse features": case(parquet([row | {"features": sparse(1)} for row in vectors(sparse)]), BITS),
    "sparse spark vectors": case(parquet(vectors(sparse)), BITS),
    "spark vectors in json": case(lines(vectors(lambda score: {"type": 1, "values": [0.5, score * 0.7]})), BITS),
}


@each(nested=LISTS)
def test_nested(example, tmp_path):
    example.check(tmp_path)
