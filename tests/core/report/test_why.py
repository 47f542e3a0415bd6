"""`confmat why` in each format, and the causes in the HTML report."""

import csv
import io
import json
import shlex

import pytest

from confmat.report.causes import as_option
from confmat_tui.cli.commands import run

CATS = ["--sample", "cats"]
SENTENCE = 'Errors gather where light is "dim": 37% of 279 cases, against 12% expected.'


@pytest.fixture
def printed(capsys):
    def command(*arguments, status=0):
        assert run([str(argument) for argument in arguments]) == status
        out, err = capsys.readouterr()
        return err if status else out

    return command


def test_text_gives_the_sentence_an_option_to_paste_and_what_was_searched(printed):
    text = " ".join(printed("why", *CATS).split())
    assert f"1. {SENTENCE}" in text
    assert "--where \"light = 'dim'\"" in text
    assert "Searched 2 columns (light, place)" in text
    assert "Confusion matrix" not in text


def test_json_and_csv_hold_the_same_causes(printed):
    (cause,) = json.loads(printed("why", *CATS, "--format", "json"))["causes"]
    assert (cause["where"], cause["rows"]) == ("light = 'dim'", 279)
    assert json.loads(printed("report", *CATS, "--where", cause["where"], "--format", "json"))["n"] == 279
    (line,) = csv.DictReader(io.StringIO(printed("why", *CATS, "--format", "csv")))
    assert line == {key: str(value) for key, value in cause.items()}


def test_saved_causes_open_whole(printed, tmp_path):
    saved = tmp_path / "why.json"
    printed("why", *CATS, "-o", saved)
    again = json.loads(printed("report", saved, "--format", "json"))
    assert all(again[key] == json.loads(saved.read_text())[key] for key in ("causes", "search"))
    assert SENTENCE in " ".join(printed("why", saved).split())


def test_only_the_html_report_searches_unasked(printed):
    assert "Errors gather where light is &quot;dim&quot;" in printed("report", *CATS, "--format", "html")
    assert "gather" not in printed("report", *CATS) + printed("report", *CATS, "--format", "json")
    assert "gather" not in printed("report", "--counts", "tp=5,fn=2,fp=1,tn=9", "--format", "html")


def test_a_value_stays_text_in_every_format(printed, tmp_path):
    value, path = "<b>`$(x)`\x1b[31m", tmp_path / "results.csv"
    path.write_text(
        "kind,actual,predicted\n" + f"{value},a,b\n{value},b,a\n" * 20 + "p,a,a\nq,b,b\nr,a,a\ns,b,b\n" * 40
    )
    text, html, markdown = (printed("why", path, "--format", name) for name in ("text", "html", "markdown"))
    assert "\x1b" not in text + html + markdown
    assert "&lt;b&gt;`$(x)`" in html and value[:8] not in html
    assert "`` kind = " in markdown
    (cause,) = json.loads(printed("why", path, "--format", "json"))["causes"]
    assert json.loads(printed("report", path, "--where", cause["where"], "--format", "json"))["n"] == 40


@pytest.mark.parametrize("where", ["a = 'b'", "\"a b\" = '$HOME'", "contains(a, '!')", r"regexp_matches(a, '\bx\b')"])
def test_the_option_is_one_word_to_a_shell(where):
    option = as_option(where)
    assert shlex.split(option) == ["--where", where]
    assert option.startswith("--where '") == bool(set(where) & set("$!"))


def test_the_narrower_questions(printed, tmp_path):
    assert '63% of 123 "cat" cases' in printed("why", *CATS, "--of", "misses")
    assert 'Cases of "cat" taken for "no cat" gather' in printed("why", *CATS, "--cell", "cat", "no cat")
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    for path, answer in ((old, "a"), (new, "b")):
        path.write_text("site,actual,predicted\n" + f"x,a,{answer}\nx,b,b\ny,a,a\nz,a,a\nw,a,a\ny,b,b\n" * 40)
    assert 'Cases that "new.csv" broke gather where site is "x"' in printed("why", old, new, "--of", "broken")
    assert "--of broken" in printed("why", old, new, status=2)


def test_what_cannot_be_searched_or_written_is_refused(printed, tmp_path):
    assert "no rows behind it" in printed("why", "--counts", "tp=5,fn=2,fp=1,tn=9", status=2)
    assert "does not write that kind" in printed("why", *CATS, "-o", tmp_path / "why.svg", status=2)
    assert "one question at a time" in printed("why", *CATS, "--of", "misses", "--cell", "cat", "cat", status=2)
