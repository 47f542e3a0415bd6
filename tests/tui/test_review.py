import asyncio
import os
import threading
from pathlib import Path

import pytest
from PIL import Image

from confmat.errors import InputError
from confmat_tui.explorer.rows import lookup, review
from confmat_tui.toolkit import picture
from tests.terminal import CONFMAT, Terminal
from tests.tui.driving import running, sample, written

PETS = """id,actual,predicted,prob_cat,prob_dog,prob_owl,site
a,cat,dog,0.3,0.6,0.1,x
b,cat,owl,0.05,0.45,0.5,x
c,dog,cat,0.7,0.2,0.1,y
d,dog,dog,0.1,0.8,0.1,y
e,owl,owl,0.1,0.1,0.8,y
"""


@pytest.fixture
def pets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return written(tmp_path, PETS)


def listed(user):
    return [line.strip("│▶ ").split() for line in user.lines[3:6]]


def accuracy(user):
    return user.app.opener.session.state.results.value("accuracy")


async def test_one_key_lists_the_errors_with_their_two_probabilities(pets):
    async with running(pets) as user:
        await user.press("E")
        assert "3 errors · likeliest wrong labels first" in user.text
        assert user.lines[2].strip("│ ").split() == ["row", "actual", "predicted", "p(actual)", "p(pred)", "id", "site"]
        assert listed(user)[0] == ["2", "cat", "owl", "0.050", "0.500", "b", "x"]
        await user.press("enter")
        assert user.words_after("dog") == ["0.450"]
        assert user.words_after("cat") == ["0.050", "actual"]
        await user.press("right")
        assert "Row 3" in user.text


async def test_text_takes_the_width_that_there_is(tmp_path):
    text = f"site,actual,predicted,text\nx,a,b,{'long words ' * 14}END\ny,b,b,short one\n"
    async with running(written(tmp_path, text), (200, 30)) as user:
        await user.press("E")
        assert "END  x" in user.lines[3]


async def test_corrections_move_the_metrics_and_can_be_undone_and_saved(pets, tmp_path):
    async with running(pets) as user:
        await user.press("E", "C", "enter", "A", "C")
        await user.answer("owl")
        assert [row[:3] for row in listed(user)] == [["2", "→", "owl"], ["3", "✓", "dog"], ["1", "→", "owl"]]
        await user.press("u")
        assert "1 label changed, 1 confirmed (unsaved) · Accuracy 0.400 → 0.600" in user.text
        await user.press("x", "enter", "enter")
        assert "unsaved" not in user.text
        await user.press("escape")
        assert "EDITED" in user.lines[0]
        assert "before the corrections" in user.text
        await user.press("q")
        assert "Unsaved" not in user.text
    assert (tmp_path / "results-corrections.csv").read_text() == "id,old_label,new_label\nb,cat,owl\nc,dog,dog\n"
    assert (tmp_path / "results.csv").read_text() == PETS


async def test_a_typed_class_beats_an_answer_that_holds_its_name(tmp_path):
    async with running(written(tmp_path, "actual,predicted\n2,11\n1,1\n11,11\n")) as user:
        await user.press("E", "C")
        await user.answer("1")
        assert listed(user)[0][:3] == ["1", "→", "1"]


async def test_the_rows_that_another_model_broke_can_be_corrected():
    async with running(sample("tumours")) as user:
        await user.press("5", "tab", "down", "enter")
        assert "11 rows: broken by" in user.text
        await user.press("C", "escape", "tab", "tab", "enter")
        assert "EDITED" in user.lines[0]


async def test_no_decision_is_lost_to_quick_keys(monkeypatch):
    may_count, count = threading.Event(), review._with_metrics
    monkeypatch.setattr(review, "_with_metrics", lambda *arguments: may_count.wait(20) and count(*arguments))
    async with running(sample("cats")) as user:
        await user.press("enter")
        for key in ("C", "C", "A", "C", "u", "escape"):
            await user.app.press(key, key if len(key) == 1 else None)
        may_count.set()
        await user.settle()
        assert user.app.opener.session.state.results.corrections.summary == "2 labels changed, 1 confirmed"
        assert user.words_after("total")[-1] == "1,000"
        assert accuracy(user) == 0.812


@pytest.mark.parametrize("key", ["q", "ctrl+c", "r", "t"])
async def test_nothing_drops_unsaved_corrections_without_asking(pets, key):
    async with running(pets) as user:
        await user.press("E", "C", "enter", "escape", key)
        assert "1 label changed, and not saved" in user.prose
        await user.press("escape")
        assert (user.app.return_code, accuracy(user)) == (None, 0.6)
        await user.press(key, "down", "down", "enter")
        assert user.app.return_code == 0 if key in ("q", "ctrl+c") else accuracy(user) == 0.4


async def test_quitting_waits_until_the_corrections_are_saved_and_never_over_the_input(pets, tmp_path):
    async with running(pets) as user:
        await user.press("E", "A", "q", "enter")
        await user.answer("results.csv")
        assert "It is an input" in user.prose
        assert user.app.return_code is None
        await user.answer("kept.csv")
        assert user.app.return_code == 0
    assert (tmp_path / "kept.csv").read_text().endswith("b,cat,cat\n")


async def test_a_second_ctrl_c_quits(pets):
    async with running(pets) as user:
        await user.press("E", "A", "ctrl+c", "ctrl+c")
        assert user.app.return_code == 0


async def test_reloading_asks_about_edited_counts(pets):
    async with running(pets) as user:
        await user.press("e", "9", "escape", "r")
        assert "These counts were edited by hand" in user.prose
        await user.press("enter")
        assert "EDITED" in user.lines[0]
        await user.press("r", "down", "enter")
        assert "EDITED" not in user.lines[0]


async def test_watching_pauses_for_a_review(tmp_path, monkeypatch):
    monkeypatch.setattr("confmat_tui.opening.WATCH_SECONDS", 0.01)
    async with running(written(tmp_path, PETS, watch=True)) as user:
        await user.press("E")
        (tmp_path / "results.csv").write_text(PETS + "f,owl,owl,0.1,0.1,0.8,y\n")
        for keys in ((), ("A", "escape")):
            await user.press(*keys)
            await asyncio.sleep(0.1)
            await user.settle()
            assert "5 cases" in user.lines[0]
        await user.press("u")
        while "6 cases" not in user.lines[0]:
            await asyncio.sleep(0.01)


async def test_a_cause_marks_its_words_and_its_corrections_outlast_it(tmp_path):
    text = "actual;predicted;text\n"
    for at in range(400):
        subject, is_wrong = (
            ("REFUND", at % 3 > 0) if at % 5 == 0 else (("parcel", "refunded")[at % 3 > 0], at % 13 == 0)
        )
        text += f"{'ab'[at % 2]};{'ab'[(at + is_wrong) % 2]};note {at} about a {subject}, {'please ' * (at % 7)}\n"
    async with running(written(tmp_path, text)) as user:
        await user.press("6", "enter", "enter", "enter")
        assert 'Errors gather where text has "refund"' in user.prose
        styles = {segment.text: segment.style for strip in user.strips for segment in strip}
        assert styles["REFUND"].bgcolor.number == 221
        await user.press("C", "escape", "escape", "escape")
        assert "where" not in user.lines[0]
        assert "EDITED" in user.lines[0]


# Pictures


def flag(path):
    image = Image.new("RGB", (8, 8), "red")
    image.paste("blue", (0, 4, 8, 8))
    image.save(path)


async def test_a_picture_beside_the_input_is_drawn_off_the_ui_thread(tmp_path, monkeypatch):
    threads, load = [], lookup.load_picture
    monkeypatch.setattr(
        lookup, "load_picture", lambda *given: threads.append(threading.current_thread()) or load(*given)
    )
    flag(tmp_path / "a.png")
    async with running(written(tmp_path, "image,actual,predicted\na.png,x,y\nb.png,y,x\n")) as user:
        await user.press("E", "enter")
        colours = {each.style.color.name for strip in user.strips for each in strip if "▀" in each.text}
        assert colours == {"#ff0000", "#0000ff"}
        await user.press("right")
        assert "b.png (no such file)" in user.prose
        assert "▀" not in user.text
    assert threads and threading.main_thread() not in threads


@pytest.mark.parametrize(
    ("theme", "ascii_only", "top", "bottom"),
    [
        ("mono", False, ("████", ""), ("    ", "")),
        ("dark", True, ("@@@@", ""), ("    ", "")),
        ("light", True, ("    ", ""), ("@@@@", "")),
        ("ansi", False, ("▀", "bright_white/bright_white"), ("▀", "black/black")),
    ],
)
def test_with_few_colours_or_none_a_picture_is_drawn_in_shades(theme, ascii_only, top, bottom):
    image = Image.new("RGB", (4, 4), "black")
    image.paste("white", (0, 0, 4, 2))
    assert [line[0] for line in picture.picture_lines(image, 4, 9, theme, ascii_only)] == [top, bottom]


def test_only_regular_local_files_within_the_limits_are_decoded(tmp_path, monkeypatch):
    flag(tmp_path / "a.png")
    os.mkfifo(tmp_path / "pipe.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:45])
    Image.new("RGB", (8, 8)).save(tmp_path / "script.png", "EPS")

    def refusal(name):
        with pytest.raises(InputError) as error:
            picture.load_picture(name, [tmp_path])
        return str(error.value)

    assert picture.load_picture(str(tmp_path / "a.png"), [tmp_path / "elsewhere"]).size == (8, 8)
    assert "not fetched" in refusal((tmp_path / "a.png").as_uri())
    assert "not a regular file" in refusal("pipe.png")
    assert "damaged" in refusal("cut.png")
    assert "no picture" in refusal("script.png")
    assert "no such file" in refusal("a\0.png")
    monkeypatch.setattr(picture, "MOST_PIXELS", 63)
    assert "million pixels" in refusal("a.png")
    monkeypatch.setattr(picture, "MOST_BYTES", 10)
    assert "MB" in refusal("a.png")


def test_scans_are_stretched_and_photographs_turned_upright(tmp_path):
    scan = Image.new("I;16", (2, 1), 1000)
    scan.putpixel((1, 0), 3000)
    scan.save(tmp_path / "scan.png")
    assert picture.load_picture("scan.png", [tmp_path]).getextrema()[0] == (0, 255)
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.new("RGB", (2000, 1000)).save(tmp_path / "photo.jpg", exif=turned)
    assert picture.load_picture("photo.jpg", [tmp_path]).size == (256, 512)


async def test_the_order_is_named_whole_beside_a_long_title():
    async with running(sample("tumours"), size=(80, 24)) as user:
        await user.press("enter")
        assert 'predicted "benign"' in user.lines[1] and "likeliest wrong labels first" in user.text


@pytest.mark.parametrize("ending", ["hang-up", "kill"])
async def test_corrections_outlive_a_sudden_end(pets, data_folder, ending):
    with Terminal([CONFMAT, "results.csv"]) as terminal:
        for keys, shown in [("", "q Quit"), ("E", "3 errors"), ("C\rA", "1 label changed, 1 confirmed")]:
            terminal.send(keys)
            terminal.wait_for(shown)
        terminal.hang_up() if ending == "hang-up" else terminal.process.kill()
        terminal.exit_status()
    assert (data_folder / "drafts").stat().st_mode & 0o077 == 0
    async with running(pets) as user:
        assert "and not saved" in user.prose
        await user.press("enter")
        assert "Restored: 1 label changed, 1 confirmed" in user.text and accuracy(user) == 0.6
        assert len(list(data_folder.glob("drafts/*"))) == 1
        await user.press("x", "enter", "enter")
        assert Path("results-corrections.csv").read_text().split() == [
            "id,old_label,new_label",
            "b,cat,owl",
            "c,dog,dog",
        ]
        assert not list(data_folder.glob("drafts/*"))


@pytest.mark.parametrize(("keys", "is_kept"), [("u", False), ("q down down enter", False), ("ctrl+c ctrl+c", True)])
async def test_a_draft_goes_only_when_its_corrections_are_undone_or_discarded(pets, data_folder, keys, is_kept):
    async with running(pets) as user:
        await user.press("E", "A")
        assert list(data_folder.glob("drafts/*"))
        *first, last = keys.split()
        await user.press(*first)
        await user.app.press(last, last if len(last) == 1 else None)
    assert bool(list(data_folder.glob("drafts/*"))) == is_kept


async def test_a_draft_that_no_longer_fits_is_named_and_kept_until_it_is_discarded(pets, tmp_path, data_folder):
    async with running(pets) as user:
        await user.press("E", "A")
    (draft,) = data_folder.glob("drafts/*")
    async with running(written(tmp_path, PETS, "other.csv")) as user:
        assert "not saved" not in user.prose
    written(tmp_path, PETS.replace("b,cat", "b,dog"))
    async with running(pets) as user:
        await user.press("enter")
        assert 'that row is "dog"' in user.prose and draft.name in user.prose.replace(" ", "") and draft.exists()
    async with running(pets) as user:
        await user.press("down", "down", "enter")
        assert not draft.exists()


async def test_reviewing_goes_on_where_no_draft_can_be_written(pets, monkeypatch):
    monkeypatch.setenv("CONFMAT_DATA_DIR", pets.files[0])
    async with running(pets) as user:
        await user.press("E", "A")
        assert "1 label confirmed (unsaved, no draft)" in user.text
