"""The sample files that are installed with confmat."""

from importlib.resources import files
from pathlib import Path

from confmat.errors import InputError, did_you_mean
from confmat.text import listed, quoted

SAMPLES = {
    "cats": "A cat detector: press p, and watch F1 move",
    "screening": "99.915% accurate, and finds no cancer",
    "fire": "A smoke alarm, small enough to count by eye",
    "digits": "Ten classes, with a probability for each",
    "tumours": "Two models with scores: thresholds and a comparison",
    "checkpoints": "Twenty training steps: which to ship, and what broke",
}


def sample_path(name: str) -> Path:
    stem = name.lower().removesuffix(".csv")
    if stem not in SAMPLES:
        raise InputError(
            f"There is no sample {quoted(name)}.{did_you_mean(name, SAMPLES)} They are {listed(SAMPLES, 10)}."
        )
    return Path(str(files("confmat_samples") / f"{stem}.csv"))
