"""Long inputs of other shapes, and the options: whole processes against the pandas and scikit-learn for each."""

import contextlib
import subprocess
import sys
import time
from typing import NamedTuple

from tests.benchmarks.app import opened, until_idle
from tests.benchmarks.files import header, row
from tests.benchmarks.report import side_by_side
from tests.terminal import CONFMAT

# Each peer starts with this. It reads on the pyarrow engine and gives scikit-learn integers, as is quickest.
_PEER = """import glob, json, sys, numpy as np, pandas as pd
from sklearn import metrics
def read(path=sys.argv[1], **options):
    return pd.read_csv(path, engine='pyarrow', **options)
def coded(frame):
    codes, labels = pd.factorize(pd.concat([frame.actual, frame.predicted]), sort=True)
    return codes[:len(frame)], codes[len(frame):]
def report(frame, weights=None):
    actual, predicted = coded(frame)
    print(metrics.confusion_matrix(actual, predicted, sample_weight=weights))
    print(metrics.classification_report(actual, predicted, sample_weight=weights, zero_division=0))
def by(frame, keys):
    report(frame)
    for key, part in frame.groupby(keys):
        actual, predicted = coded(part)
        print(key, metrics.accuracy_score(actual, predicted), metrics.f1_score(actual, predicted, average='macro'))
"""
_EACH_MODEL = """frame = read()
for model in ('old', 'new'):
    actual, predicted, score = frame.actual, frame[model + '_pred'], frame[model + '_score']
    print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted))
    print(metrics.roc_auc_score(actual, score), metrics.average_precision_score(actual, score))
"""
_BEST = """frame = read()
actual = frame.actual == 'class_1'
precision, recall, thresholds = metrics.precision_recall_curve(actual, frame.score)
predicted = frame.score >= thresholds[np.nanargmax((precision * recall / (precision + recall))[:-1])]
print(metrics.confusion_matrix(actual, predicted), metrics.classification_report(actual, predicted))
print(metrics.roc_auc_score(actual, frame.score), metrics.average_precision_score(actual, frame.score))
"""
_CLUSTERS = """frame = read()
report(frame)
right = (frame.actual == frame.predicted).groupby(frame.visitor).agg(['sum', 'size'])
print(np.sqrt(((right['sum'] - right['sum'].sum() / len(frame) * right['size']) ** 2).sum()) / len(frame))
"""
_GATES = """frame = read()
report(frame)
before = json.load(open('baseline.json'))
recalls = metrics.recall_score(*coded(frame), average=None)
assert all(recalls >= [each['recall'] - 0.01 for each in before['classes'].values()])
"""
# An entity is its first token, its last and its type. seqeval finds them in a Python loop, which is slower.
_ENTITIES = """frame = read()
report(frame)
def entities(tags):
    kinds = tags.str[2:]
    goes_on = tags.str.startswith('I') & (kinds == kinds.shift()) & (frame.sentence == frame.sentence.shift())
    starts = np.flatnonzero(~goes_on)
    spans = pd.DataFrame({'start': starts, 'stop': np.append(starts[1:], len(tags)), 'kind': kinds.array[starts]})
    return spans[spans.kind != '']
true, found = entities(frame.actual), entities(frame.predicted)
print(2 * len(true.merge(found)) / (len(true) + len(found)))
"""
_ROWS = """import sys, pandas as pd
frame = pd.read_csv(sys.argv[1], engine='pyarrow')
"""


class Job(NamedTuple):
    name: str
    arguments: list
    """confmat's, of which the second is the input. It is the peer's only argument."""
    peer: str


def _write(selects):
    """In a process of its own, because a child's peak memory starts at its parent's."""
    copies = [f"COPY ({select}) TO '{path}'" for path, select in selects.items() if not path.exists()]
    copies = [f"{copy} (ARRAY true)" if copy.endswith(".json'") else copy for copy in copies]
    program = "import duckdb, sys; duckdb.sql('SET enable_progress_bar = false;' + sys.argv[1])"
    subprocess.run([sys.executable, "-c", program, "; ".join(copies)], check=True)
    return next(iter(selects))


def _labels(classes, run=0, errors=20):
    truth = f"hash(i) % {classes}"
    answer = f"if(hash(i, {run}) % 100 < {errors}, hash(i, 0, {run}) % {classes}, {truth})"
    return f"'class_' || {truth} AS actual, 'class_' || {answer} AS predicted"


def _checkpoints(folder):
    """Twenty steps of 200,000 rows in 77 classes, which improve for ten steps and are then equally good."""
    folder.mkdir(exist_ok=True)
    select = "SELECT i AS id, {} FROM range(200000) AS t(i)"
    steps = {step: select.format(_labels(77, step, max(40 - 2 * step, 20))) for step in range(1, 21)}
    _write({folder / f"step_{100 * step}.csv": rows for step, rows in steps.items()})
    return folder


def _stacked(path):
    labels = _labels(10, "epoch", "30 - epoch")
    return _write(
        {path: f"SELECT epoch, i AS id, {labels} FROM range(10) AS e(epoch), range(100000) AS t(i) ORDER BY ALL"}
    )


def _two_models(path):
    scores = {name: f"(hash(i) % 2 + hash(i, '{name}') % 200000 / 1e5) / 3" for name in ("old", "new")}
    columns = (
        f"({score} >= 0.5)::INTEGER AS {name}_pred, round({score}, 5) AS {name}_score" for name, score in scores.items()
    )
    return _write({path: f"SELECT i AS id, hash(i) % 2 AS actual, {', '.join(columns)} FROM range(1000000) AS t(i)"})


def _two_files(answers, truths):
    rows = f"(SELECT i, 'case_' || i AS id, {_labels(10)} FROM range(500000) AS t(i))"
    return _write(
        {answers: f"SELECT id, predicted FROM {rows} ORDER BY hash(i, 9)", truths: f"SELECT id, actual FROM {rows}"}
    )


def _with_footer(path, source):
    path.write_bytes(source.read_bytes() + b"Accuracy,0.82\n")
    return path


def _workbook(path, source):
    program = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_excel(sys.argv[2], index=False)"
    if not path.exists():
        subprocess.run([sys.executable, "-c", program, source, path], check=True)
    return path


def _visits(path):
    others = (
        "'region_' || hash(i, 4) % 7 AS region, 'device_' || hash(i, 6) % 4 AS device, hash(i, 5) % 9000 / 100 AS age,"
        " DATE '2026-01-01' + (hash(i, 7) % 365)::INTEGER AS day, 'v' || hash(i, 8) % 100000 AS visitor,"
        " 0.5 + hash(i, 9) % 1000 / 500 AS w"
    )
    return _write({path: f"SELECT i AS id, {_labels(10)}, {others} FROM range(1000000) AS t(i)"})


def _prose(path):
    answer = "'Looking at review ' || id || ' as a whole, I would say that it is ' || predicted || '.'"
    rows = f"SELECT i AS id, {_labels(10)} FROM range(200000) AS t(i)"
    return _write({path: f"SELECT id, actual, {answer} AS predicted FROM ({rows})"})


def _tags(path):
    """Sentences of twenty tokens, in which two tokens of every five are an entity."""
    kind = "['PER', 'LOC', 'ORG', 'MISC'][1 + (hash(i // 5) % 4)::INTEGER]"
    truth = f"CASE i % 5 WHEN 1 THEN 'B-' || {kind} WHEN 2 THEN 'I-' || {kind} ELSE 'O' END"
    answer = f"if(hash(i, 1) % 20 = 0, ['O', 'B-PER', 'I-LOC'][1 + (hash(i, 2) % 3)::INTEGER], {truth})"
    columns = f"i // 20 AS sentence, 'w' || hash(i, 3) % 5000 AS token, {truth} AS actual, {answer} AS predicted"
    return _write({path: f"SELECT {columns} FROM range(1000000) AS t(i)"})


def _features(path):
    features = ", ".join(f"hash(i, {place}) % 10000 / 100 AS feature_{place}" for place in range(1000))
    return _write({path: f"SELECT {features}, {_labels(10)} FROM range(2000) AS t(i)"})


def inputs(files):
    folder = files.folder
    each_file = "for path in sorted(glob.glob(sys.argv[1] + '/*.csv')): report(read(path))"
    yield Job("20 runs of 200,000 rows × 77", ["report", _checkpoints(folder / "checkpoints")], _PEER + each_file)
    each_epoch = "for _, part in read().groupby('epoch'): report(part)"
    yield Job("10 runs stacked in 1,000,000 rows", ["report", _stacked(folder / "stacked.csv")], _PEER + each_epoch)
    yield Job("2 models with scores, 1,000,000 rows", ["report", _two_models(folder / "two.csv")], _PEER + _EACH_MODEL)
    answers = _two_files(folder / "answers.csv", folder / "truth.csv")
    merge = "report(read('truth.csv').merge(read(), on='id', how='left', validate='1:1'))"
    yield Job("`--truth`, 500,000 rows", ["report", answers, "--truth", "truth.csv"], _PEER + merge)
    records = _write({folder / "records.json": f"FROM '{files.make(500_000, 10)}'"})
    yield Job("JSON records, 500,000", ["report", records], _PEER + "report(pd.read_json(sys.argv[1]))")
    named = _write({folder / "named.csv": f"SELECT 'img_' || i AS id, {_labels(10)} FROM range(10000000) AS t(i)"})
    yield Job("10,000,000 rows whose ids are text", ["report", named], _PEER + "report(read())")
    footed = _with_footer(folder / "footer.csv", files.make(1_000_000, 10))
    yield Job("a footer below 1,000,000 rows", ["report", footed], _PEER + "report(read(on_bad_lines='skip'))")
    workbook = _workbook(folder / "workbook.xlsx", files.make(50_000, 10))
    yield Job(
        "xlsx, 50,000 rows", ["report", workbook], _PEER + "report(pd.read_excel(sys.argv[1], engine='calamine'))"
    )
    yield Job("BIO tags, 1,000,000 tokens", ["report", _tags(folder / "tags.csv")], _PEER + _ENTITIES)
    features = _features(folder / "features.csv")
    yield Job("1,000 feature columns, 2,000 rows", ["report", features], _PEER + "report(read())")


def options(files):
    visits, scored = _visits(files.folder / "visits.csv"), files.make(1_000_000, 2, scores=True)
    by_month = "frame = read(parse_dates=['day']); by(frame, frame.day.dt.to_period('M'))"
    for asked, peer in (
        (["--by", "region"], "by(read(), 'region')"),
        (["--by", "region", "--by", "device"], "by(read(), ['region', 'device'])"),
        (["--by", "day:month"], by_month),
        (["--where", "age > 30"], "report(read().query('age > 30'))"),
        (["--cluster", "visitor"], _CLUSTERS),
        (["--weight", "w"], "frame = read(); report(frame, frame.w)"),
    ):
        yield Job(f"`{' '.join(asked)}`", ["report", visits, *asked], _PEER + peer)
    yield Job("`--best f1`", ["report", scored, "--positive", "class_1", "--best", "f1"], _PEER + _BEST)
    subprocess.run([CONFMAT, "report", visits, "-o", files.folder / "baseline.json"], check=True, capture_output=True)
    gate = ["--baseline", "baseline.json", "--require", "recall[*]>=baseline-0.01"]
    yield Job("`--require` with `--baseline`", ["report", visits, *gate], _PEER + _GATES)
    extract = "frame = read(); report(frame.assign(predicted=frame.predicted.str.extract(r'(class_\\d+)')[0]))"
    prose = _prose(files.folder / "prose.csv")
    yield Job("`--extract class`, 200,000 answers", ["report", prose, "--extract", "class"], _PEER + extract)
    yield Job("`confmat rows`", ["rows", visits], _ROWS + "frame.to_csv(sys.stdout)")
    surest = "frame[frame.actual != frame.predicted].sort_values('score').to_csv(sys.stdout)"
    yield Job("`confmat rows --errors`, with scores", ["rows", scored, "--errors"], _ROWS + surest)


def _against_the_peer(jobs, folder):
    yield header("Job", "confmat", "pandas and scikit-learn", "Against them")
    for name, arguments, peer in jobs:
        commands = {"confmat": [CONFMAT, *arguments], "peer": [sys.executable, "-c", peer, arguments[1]]}
        with contextlib.chdir(folder):
            (own, _), (other, _) = side_by_side(commands, 3).values()
        yield row(name, f"{own:.2f} s", f"{other:.2f} s", f"{other / own:.1f}×")


def of_inputs(files):
    return _against_the_peer(inputs(files), files.folder)


def of_options(files):
    return _against_the_peer(options(files), files.folder)


def of_keys(files):
    """The same jobs in the app: from the last key until its answer shows, once the file is open and the app idle."""
    folder = files.folder
    visits, scored = _visits(folder / "visits.csv"), files.make(1_000_000, 2, scores=True)
    yield header("What", "Measured")
    for name, path, before, key, expected in (
        ("Compare, 20 runs of 200,000 rows", _checkpoints(folder / "checkpoints"), [], "5", "paired by id"),
        ("Compare, 2 models with scores", _two_models(folder / "two.csv"), [], "5", "Cases fixed"),
        ("Slices", visits, [], "4", "region_6"),
        ("Slices by a date", visits, ["4", "/", "day"], "\r", "2026-12 "),
        ("Slices, crossed", visits, ["4", "+", "device"], "\r", "× device_"),
        ("a filter", visits, ["f", "age > 30"], "\r", "where age"),
        ("the best threshold", scored, ["3", "b"], "\r", "Cross-validated"),
        ("the errors' rows, with scores", scored, [], "E", "likeliest wrong"),
    ):
        with opened(path) as terminal:
            for keys in before:
                terminal.send(keys)
                until_idle(terminal)
            assert expected not in terminal.text, name
            start = time.perf_counter()
            terminal.send(key)
            terminal.wait_for(expected)
            yield row(name, f"{terminal.last_byte_at - start:.2f} s")
