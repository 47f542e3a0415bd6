import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

import confmat
from confmat.analysis.what_if import always
from confmat.matrix import ConfusionMatrix
from confmat.report import FORMATS
from confmat.report.drawing import BLUE, ORANGE
from tests.core.report.running import CATS, DIGITS, TUMOURS, report

AWKWARD = [
    "<script>alert(1)</script>",
    "</text><image href=x>",
    "=SUM(A1)",
    "@someone #12",
    "[a](http://example.org)",
    "www.example.org",
    "a|b `c` \\|",
    "**bold** _it_ ~~s~~",
    "&amp; :smile: $x$",
    "\x1b[31m\nred",
]


@pytest.fixture(scope="module")
def awkward():
    truth = AWKWARD * 3
    frame = {"y": truth, "@old": AWKWARD[1:] * 2 + [AWKWARD[1]] * 2 + AWKWARD, "<b>new": truth, "=<i>": truth[::-1]}
    frame["@old"] = [AWKWARD[1] if label == AWKWARD[0] else label for label in frame["@old"]]
    return confmat.evaluate(frame, actual="y", predicted=["@old", "<b>new"], multi_label="none", name="<u>@file")


def svg_texts(text):
    return [node.text for node in ET.fromstring(text).iter("{http://www.w3.org/2000/svg}text")]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


def test_markdown_keeps_labels_as_text(awkward):
    page = MarkdownIt("gfm-like", {"linkify": False}).render(awkward.report("markdown", by="=<i>"))
    assert Page(page).tags <= set("h2 h3 p table thead tbody tr th td ul li code".split())
    outside_code = "".join(Page(re.sub(r"<code>.*?</code>", "", page)).texts)
    assert not re.search(r"@\w|#\d|://|www\.|:\w+:|\$", outside_code)
    shown = {"".join(Page(cell).texts) for cell in re.findall(r"<td[^>]*>(.*?)</td>", page)}
    assert set(AWKWARD[:-1]) <= shown


def test_html_keeps_labels_as_text_and_needs_nothing_else(awkward):
    text = awkward.report("html", by="=<i>")
    page = Page(text)
    assert page.tags.isdisjoint({"script", "image", "img", "link", "a", "b", "i", "u"})
    assert page.attributes.isdisjoint({"href", "src"})
    assert "url(" not in text
    assert set(AWKWARD[:-1]) <= set(page.texts)


def test_svg_keeps_labels_as_text(awkward):
    text = awkward.report("svg")
    assert {node.tag.split("}")[1] for node in ET.fromstring(text).iter()} <= set("svg title g rect text line".split())
    assert {"=SUM(A1)", "<u>@file"} <= set(svg_texts(text))


def test_csv_holds_no_formula(awkward):
    lines = list(csv.reader(io.StringIO(awkward.report("csv", by="=<i>"))))
    assert {len(line) for line in lines} == {7}
    assert not [cell for line in lines for cell in line if cell.startswith(("=", "@", "+"))]
    assert ["matrix", "'=SUM(A1)"] in [line[:2] for line in lines]


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_holds_an_escape_character(awkward, name):
    assert "\x1b" not in awkward.report(name)


def test_csv_numbers_are_unrounded():
    lines = list(csv.DictReader(io.StringIO(report(CATS, "--format", "csv").out)))
    values = {(line["table"], line["row"], line["column"]): line["value"] for line in lines}
    assert values["matrix", "cat", "no cat"] == "117"
    assert float(values["metrics", "", "precision"]) == 283 / 356


@pytest.mark.parametrize("name", FORMATS)
def test_edits_filters_and_weights_are_marked(name, tmp_path):
    frame = {"y": list("aabb"), "pred": list("abbb"), "mass": [1, 2, 3, 4], "age": [1, 2, 3, 4]}
    plain = confmat.evaluate(frame, actual="y", predicted="pred")
    marked = confmat.evaluate(frame, actual="y", predicted="pred", weight="mass").filter("age = 1 OR age = 4")
    marked = marked.edited(always(marked.matrix, "a"))
    marked.save(tmp_path / "saved.json")
    weight = '"weight": "mass"' if name == "json" else "weighted by mass"
    for mark in ("edited", "age = 1 or age = 4", weight):
        assert mark not in plain.report(name).lower()
        assert mark in marked.report(name).lower()
        assert mark in confmat.evaluate(tmp_path / "saved.json").report(name).lower()


def test_svg_names_its_axes_and_cells_and_scales_errors_alone():
    text = report(CATS, "--format", "svg").out
    texts = svg_texts(text)
    assert {"Actual", "Predicted", "283", "117", "73", "527"} <= set(texts)
    tags = [(each[:2], texts[at - 1]) for at, each in enumerate(texts) if each[:2] in ("TP", "FN", "FP", "TN")]
    assert tags == [("TP", "283"), ("FN", "117"), ("FP", "73"), ("TN", "527")]
    fills = {node[0].text: node.get("fill") for node in ET.fromstring(text).findall(".//{*}rect") if len(node)}
    assert (fills["no cat → no cat: 527"], fills["cat → no cat: 117"]) == (BLUE, ORANGE)


def test_thousands_of_classes_give_a_short_report():
    truth = np.arange(6_000) % 3_000
    results = confmat.evaluate(truth, np.where(truth % 7, truth, truth // 2))
    text = results.report()
    assert text.index("Worst classes") < text.index("Worst confusions") < text.index("Metrics")
    assert len(text.splitlines()) < 60
    assert len(results.report("svg")) < 100_000


def test_invented_answers_share_a_column():
    results = confmat.evaluate(["yes", "no"] * 20, ["yes", "no"] * 5 + [f"say {at}" for at in range(29)] + [""])
    rows = [line.split() for line in results.report().splitlines()]
    assert ["yes", "FN", "0", "TP", "5", "FN", "15", "FN", "0", "20"] in rows
    assert "(29 other answers)" in results.report("markdown")


def shapes():
    scores = np.random.default_rng(0).random(40)
    zeros = ConfusionMatrix.from_dense(("a", "b"), [[0, 0], [0, 0]])
    yield "one class", lambda: confmat.evaluate(["a"], ["a"])
    yield "no rows", lambda: confmat.evaluate(list("ab"), list("ab")).edited(zeros)
    yield "sets", lambda: confmat.evaluate([["a", "b"], ["b"], []], [["a"], ["b", "c"], None])
    yield "one label", lambda: confmat.evaluate([["a", "b"], ["b"]], [["a"], ["b", "c"]], positive="b")
    yield "confidence", lambda: confmat.evaluate({"y": list("abcd") * 10, "pred": list("abca") * 10, "conf": scores})
    yield "tied scores", lambda: confmat.evaluate([0, 1, 1], score=[0.5, 0.5, 0.5])
    yield "fractions", lambda: confmat.evaluate([0, 1] * 20, score=scores, weight=scores)
    yield "one against the rest", lambda: confmat.evaluate(DIGITS, positive=3, threshold=0.2)
    yield "huge", lambda: confmat.evaluate(counts=[[4e14, 1], [0, 4e14]])


@pytest.mark.parametrize("make", [pytest.param(make, id=name) for name, make in shapes()])
def test_every_shape_renders_in_every_format(make):
    results = make()
    texts = {name: results.report(name) for name in FORMATS}
    assert json.loads(texts["json"], parse_constant=pytest.fail)["n"] == pytest.approx(results.n)
    assert svg_texts(texts["svg"])
    assert not [name for name, text in texts.items() if re.search(r"(?<!would print )\b(nan|inf|None)\b", text)]


def test_html_has_plots_only_with_scores():
    assert {"ROC curve", "Precision and recall", "Calibration"} <= set(Page(report(TUMOURS, "--format=html").out).texts)
    assert "ROC curve, the 6 worst classes" in report(DIGITS, "--format=html").out
    assert "ROC curve" not in report(CATS, "--format=html").out


def test_text_explains_the_baseline_and_shows_the_difference_matrix():
    text = report(TUMOURS, "--by", "radius").out
    assert 'Always answering "benign" is 62.9% accurate.' in text and "baseline" not in text
    assert ["malignant", "-16", "+16"] in [line.split() for line in text.splitlines()]
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize(("no_color", "bold"), [("", True), ("1", False)])
def test_headings_are_bold_on_a_terminal(no_color, bold):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "confmat_tui", "report", "--counts", "tp=1,fn=2,fp=3,tn=4"]
    with subprocess.Popen(command, stdout=theirs, env=os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}):
        text = ""
        os.close(theirs)
        while "Always answering" not in text:
            text += os.read(ours, 65536).decode(errors="replace")
    os.close(ours)
    assert ("\x1b[1mConfusion matrix\x1b[0m" in text) == bold
    assert ("\x1b" in text) == bold


def test_a_small_report_imports_nothing_heavy():
    code = f"""
import sys
from confmat_tui.cli.commands import run
for path in {[str(CATS), str(DIGITS), str(TUMOURS)]}:
    assert run(["report", path]) == 0
sys.exit(" ".join({{"pandas", "scipy", "pyarrow", "rich", "textual"}} & set(sys.modules)) or None)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
