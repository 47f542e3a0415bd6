"""Synthetic results of a model that sorts support tickets, with causes of errors planted in them.

The tests use a few of these files. `scripts/measure_causes.py` uses many, for the figures in docs/why.md.
"""

from dataclasses import dataclass, field

import duckdb
import numpy as np
import pandas as pd

from confmat.analysis.causes.find import find_causes
from confmat.analysis.request import Request

LATIN = [a + b + c for a in ("br", "ch", "d", "fl", "m", "st", "v", "z") for b in "aeiouéü" for c in ("nd", "x", "tto")]
CYRILLIC = [a + b + c for a in "бвгдклмнпр" for b in "аеиоу" for c in ("ст", "ка", "ние")]
HAN = [chr(0x4E00 + 37 * place) + chr(0x6C00 + 11 * place) for place in range(150)]


def texts(rng, rows, words, joiner=" "):
    shares = 1 / np.arange(2, len(words) + 2)
    drawn = rng.choice(words, (rows, 30), p=shares / shares.sum())
    lengths = np.clip(rng.lognormal(2, 0.55, rows), 1, 30).astype(int)
    ends = rng.choice([".", "!", "", "..."], rows)
    return [joiner.join(line[:n]).capitalize() + end for line, n, end in zip(drawn, lengths, ends, strict=True)]


def tickets(rng, rows):
    income = rng.lognormal(10.3, 0.6, rows)
    agents = 1 / np.arange(5, 405)
    opened = np.datetime64("2025-09-01T00:00:00") + rng.integers(0, 120 * 86_400, rows).astype("timedelta64[s]")
    return pd.DataFrame(
        {
            "ticket": [f"T{number:07d}" for number in rng.permutation(rows)],
            "opened": opened,
            "channel": rng.choice(["mail", "chat", "phone", "web form", "app"], rows, p=[0.35, 0.25, 0.2, 0.12, 0.08]),
            "plan": rng.choice(["free", "team", "company"], rows, p=[0.5, 0.3, 0.2]),
            "agent": rng.choice([f"agent {number}" for number in range(400)], rows, p=agents / agents.sum()),
            "office": rng.integers(101, 125, rows),
            "reopened": rng.random(rows) < 0.2,
            "income": income.round(),
            "spend": (income * rng.lognormal(-3, 0.3, rows)).round(2),
            "offset": rng.normal(0, 2, rows).round(4),
            "sharpness": rng.beta(4, 2, rows).round(3),
            "replies": rng.poisson(2, rows),
            "wait": np.where(rng.random(rows) < 0.07, -1, rng.exponential(40, rows).round(1)),
            "credit_score": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(650, 70, rows).round()),
            "body": texts(rng, rows, LATIN),
            "тема": texts(rng, rows, CYRILLIC),
            "备注": texts(rng, rows, HAN, joiner=""),
        }
    )


def has(column, *words):
    return column.str.lower().map(lambda text: not set(words).isdisjoint(text.strip(".!").split()))


def between(column, low, high):
    return column.between(*column.quantile([low, high]))


CAUSES = {
    "value": lambda f, rng: [f.channel == "app"],
    "flag and value": lambda f, rng: [f.reopened & (f.plan == "team")],
    "agents": lambda f, rng: [f.agent.isin([f"agent {number}" for number in rng.choice(12, 4, replace=False)])],
    "coded values": lambda f, rng: [f.office.isin(rng.choice(np.arange(101, 125), 2, replace=False))],
    "all but one": lambda f, rng: [(f.channel != "mail") & (f.sharpness < 0.45)],
    "correlated tail": lambda f, rng: [f.spend > f.spend.quantile(rng.uniform(0.88, 0.95))],
    "both tails": lambda f, rng: [f.offset.abs() > rng.uniform(3, 3.6)],
    "narrow band": lambda f, rng: [between(f.income, low := rng.uniform(0.2, 0.7), low + 0.05)],
    "special number": lambda f, rng: [f.wait == -1],
    "blank and count": lambda f, rng: [f.credit_score.isna() & (f.replies >= 2)],
    "week": lambda f, rng: [between(f.opened, low := rng.uniform(0.2, 0.7), low + 0.06)],
    "night": lambda f, rng: [(f.opened.dt.hour >= 22) | (f.opened.dt.hour < 2)],
    "weekend": lambda f, rng: [(f.opened.dt.day_of_week >= 5) & (f.plan == "company")],
    "short text": lambda f, rng: [f.body.str.len() < rng.integers(18, 24)],
    "long text": lambda f, rng: [f.body.str.len() > rng.integers(95, 115)],
    "word": lambda f, rng: [has(f.body, LATIN[rng.integers(12, 25)])],
    "any of three words": lambda f, rng: [has(f.body, *rng.choice(LATIN[30:55], 3, replace=False))],
    "two words": lambda f, rng: [has(f.body, LATIN[3]) & has(f.body, LATIN[5])],
    "Russian word": lambda f, rng: [has(f["тема"], CYRILLIC[rng.integers(12, 25)])],
    "Chinese word": lambda f, rng: [f["备注"].str.contains(HAN[rng.integers(12, 25)])],
    "three conditions": lambda f, rng: [(f.plan == "free") & (f.income < 28_000) & (f.offset > rng.uniform(1, 1.6))],
    "overlapping": lambda f, rng: [f.channel == "web form", f.replies >= 4, (f.plan == "company") & (f.offset < -1)],
}


@dataclass(frozen=True)
class Setting:
    rows: int = 8_000
    classes: int = 3
    rate: float = 0.08
    """The error rate of an average class outside any cause."""
    rise: float = 0.25
    weights: bool = False
    cluster_size: int = 0
    innocent_leaks: bool = False


@dataclass
class Planted:
    frame: pd.DataFrame
    causes: list = field(default_factory=list)
    chance: np.ndarray = None
    """Each row's true chance of an error."""
    base: np.ndarray = None
    """The same without the causes."""


def plant(kind, seed, setting=Setting()):
    """`kind` is a key of CAUSES, or None for a file in which no column matters."""
    rng, rows = np.random.default_rng(seed), setting.rows
    frame = tickets(rng, rows)
    shares = 1 / np.arange(1, setting.classes + 1) ** 0.7
    truth = rng.choice(setting.classes, rows, p=shares / shares.sum())
    difficulty = rng.permutation(np.linspace(0.4, 1.6, setting.classes))
    base = setting.rate * difficulty[truth]
    if setting.cluster_size:
        base = base * cluster(frame, rng, setting.cluster_size)
    causes = [mask.to_numpy() for mask in CAUSES[kind](frame, rng)] if kind else []
    chance = np.minimum(1, base + setting.rise * sum(causes))
    wrong = rng.random(rows) < chance
    guess = np.where(wrong, (truth + rng.integers(1, setting.classes, rows)) % setting.classes, truth)
    # These two follow the class, and so the errors, but tell nothing more once it is known.
    frame["size"] = (3 * difficulty[truth] + rng.normal(0, 1, rows)).round(2)
    frame["queue"] = np.where(rng.random(rows) < 0.8, truth % 7, rng.integers(0, 7, rows))
    frame["queue"] = "queue " + frame.queue.astype(str)
    frame["actual"], frame["predicted"] = (np.char.add("topic ", side.astype(str)) for side in (truth, guess))
    if setting.weights:
        frame["sample_weight"] = (rng.lognormal(0, 0.7, rows) * np.where(frame.plan == "free", 4, 1)).round(3)
    if setting.innocent_leaks:
        add_leaks(frame, rng, wrong, guess)
    return Planted(frame, causes, chance, np.minimum(1, base))


def cluster(frame, rng, size):
    """Each customer's rows share some columns. Returns each row's factor: a few customers are far harder."""
    count = len(frame) // size
    customers = rng.integers(0, count, len(frame))
    for name in ("plan", "income", "office", "credit_score", "agent"):
        frame[name] = frame[name].to_numpy()[customers]
    frame["customer_id"] = customers
    return np.where(rng.random(count) < 0.04, 8, rng.gamma(2, 0.35, count))[customers]


def add_leaks(frame, rng, wrong, guess):
    rows = len(frame)
    frame["status"] = np.where(wrong, "B", "A")
    frame["v1"] = np.where(wrong, 0.6 + rng.exponential(1.2, rows), rng.exponential(0.15, rows)).round(4)
    frame["v2"] = np.where(wrong, rng.uniform(0.35, 0.9, rows), 1 - 0.6 * rng.beta(0.5, 3, rows)).round(4)
    frame["routed to"] = np.char.add("desk ", (guess * 3).astype(str))
    frame["note"] = np.where(wrong, [f"see {number}" for number in range(rows)], "")
    frame["reply"] = "I think that this is about " + frame.predicted + ", since " + frame.body


def causes_in(path, **options):
    return find_causes(Request((str(path),), **options).open())


def selected(path, where):
    """The rows that plain DuckDB selects from the file."""
    return duckdb.read_csv(str(path)).select(f"coalesce(({where}), false) AS hit").fetchnumpy()["hit"]


def is_like(rows, others):
    """Whether two sets of rows have a Jaccard index of 0.7 or more."""
    return (rows & others).sum() >= 0.7 * (rows | others).sum()
