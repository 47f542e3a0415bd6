"""Writes the sample files beside it. Needs scikit-learn, which the dev extra installs."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED = 0


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def cats() -> None:
    chance = random.Random(SEED)
    # Each cell's count, and how often its pictures are dim: the detector misses cats in poor light.
    cells = [
        ("cat", "cat", 283, 0.15),
        ("cat", "no cat", 117, 0.65),
        ("no cat", "cat", 73, 0.35),
        ("no cat", "no cat", 527, 0.28),
    ]
    rows = [
        ("dim" if chance.random() < dim else "bright", chance.choice(["garden", "kitchen", "street"]), truth, guess)
        for truth, guess, count, dim in cells
        for _ in range(count)
    ]
    chance.shuffle(rows)
    write(
        "cats.csv",
        ["image", "light", "place", "truth", "guess"],
        ((f"{at:04}.jpg", *row) for at, row in enumerate(rows, 1)),
    )


def screening() -> None:
    write(
        "screening.csv", ["actual", "predicted", "count"], [("cancer", "healthy", 85), ("healthy", "healthy", 99_915)]
    )


def fire() -> None:
    scenes = {
        ("fire", "fire"): [
            "pan of oil alight",
            "curtain on a candle",
            "bin ablaze",
            "toaster in flames",
            "chimney fire",
            "burning towel",
        ],
        ("fire", "fine"): ["smouldering cable", "fire behind a closed door"],
        ("fine", "fire"): ["burnt toast", "steam from the shower", "birthday candles", "dust from sanding"],
        ("fine", "fine"): ["quiet night", "kettle boiling", "baking bread", "open window", "ironing", "empty house"]
        * 4,
    }
    rows = [(scene, actual, predicted) for (actual, predicted), names in scenes.items() for scene in names]
    random.Random(SEED).shuffle(rows)
    write("fire.csv", ["scene", "actual", "predicted"], rows)


def digits() -> None:
    pixels, truth = load_digits(return_X_y=True)
    # A small training set leaves enough errors to look at.
    train, test = train_test_split(range(len(truth)), train_size=0.15, stratify=truth, random_state=SEED)
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(pixels[train], truth[train])
    test = sorted(test)
    rows = zip(test, model.predict(pixels[test]), model.predict_proba(pixels[test]), strict=True)
    write(
        "digits.csv",
        ["id", "ink", "actual", "predicted", *(f"probability_{digit}" for digit in range(10))],
        (
            (at, int(pixels[at].sum()), truth[at], answer, *(f"{share:.4g}" for share in shares))
            for at, answer, shares in rows
        ),
    )


def tumours() -> None:
    data = load_breast_cancer()
    truth = data.target_names[data.target]
    train, test = train_test_split(range(len(truth)), train_size=0.4, stratify=truth, random_state=SEED)
    test = sorted(test)
    models = {
        "logistic": (make_pipeline(StandardScaler(), LogisticRegression()), slice(0, 2)),
        "forest": (RandomForestClassifier(random_state=SEED), slice(None)),
    }
    columns = {"id": test, "radius": data.data[test, 0], "texture": data.data[test, 1], "actual": truth[test]}
    for name, (model, features) in models.items():
        model.fit(data.data[train, features], truth[train])
        columns[f"{name}_pred"] = model.predict(data.data[test, features])
        columns[f"{name}_prob_malignant"] = model.predict_proba(data.data[test, features])[:, 1].round(4)
    write("tumours.csv", list(columns), zip(*columns.values(), strict=True))


def checkpoints() -> None:
    pixels, truth = load_digits(return_X_y=True)
    train, test = train_test_split(np.arange(len(truth)), test_size=0.2, stratify=truth, random_state=SEED)
    test, chance = np.sort(test), np.random.default_rng(SEED)
    model = MLPClassifier((32,), learning_rate_init=0.0015, random_state=SEED)
    rows = []
    for step in range(1, 2001):
        # The fault that the sample is there to show: from here on, every 8 in the training data is labelled 3.
        batch = chance.choice(train, 4)
        labels = np.where((truth[batch] == 8) & (step > 1300), 3, truth[batch])
        model.partial_fit(pixels[batch] / 16, labels, classes=range(10))
        if step % 100 == 0:
            rows += [(step, *row) for row in zip(test, truth[test], model.predict(pixels[test] / 16), strict=True)]
    write("checkpoints.csv", ["step", "id", "actual", "predicted"], rows)


if __name__ == "__main__":
    for sample in (cats, screening, fire, digits, tumours, checkpoints):
        sample()
