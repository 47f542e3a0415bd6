"""Whole screens, colours included, against the files in snapshots/.

After a change that is meant, `UPDATE_SNAPSHOTS=1 pytest tests/tui/test_snapshots.py` rewrites them. Read the diff.
A file holds the screen's text, then the same screen with a letter for each cell's style, then what the letters mean.
"""

import os
import string
from collections import Counter
from pathlib import Path

import pytest

from tests.tui.driving import running, sample

FOLDER = Path(__file__).with_name("snapshots")
LETTERS = "." + string.ascii_letters + string.digits

# A sample, a size, a theme, and the keys to press.
SCREENS = {
    "start": (None, (80, 24), "dark", ""),
    "matrix": ("cats", (80, 24), "dark", ""),
    "matrix-large-flipped": ("cats", (120, 36), "dark", "p"),
    "matrix-light-on-a-metric": ("screening", (80, 24), "light", "tab down"),
    "matrix-editing-ansi": ("cats", (80, 24), "ansi", "e 1 7"),
    "matrix-many-classes": ("digits", (100, 30), "dark", "down space"),
    "matrix-without-colour": ("fire", (80, 24), "mono", ""),
    "overview": ("digits", (80, 24), "dark", "z right"),
    "classes": ("digits", (80, 24), "dark", "2 s"),
    "threshold": ("tumours", (100, 32), "dark", "3 right"),
    "slices": ("cats", (80, 24), "dark", "4"),
    "compare": ("tumours", (100, 30), "dark", "5"),
    "why": ("cats", (80, 24), "dark", "6"),
    "rows": ("cats", (80, 24), "dark", "enter down"),
    "picker": ("cats", (80, 24), "dark", "x down"),
    "lesson": (None, (80, 24), "dark", "L enter tab tab enter right enter"),
    "lesson-on-a-projector": (None, (64, 18), "light", "L G up up up up enter tab tab tab left left left"),
    "prompt": ("cats", (80, 24), "light", "f"),
}


def snapshot(strips):
    styles = [[str(segment.style) for segment in strip for _ in range(segment.cell_length)] for strip in strips]
    commonest = Counter(style for line in styles for style in line).most_common(1)[0][0]
    # The others go by their first appearance, so that a small change keeps most letters.
    letters = dict(
        zip(dict.fromkeys([commonest, *(style for line in styles for style in line)]), LETTERS, strict=False)
    )
    parts = (
        [strip.text.rstrip() for strip in strips],
        ["".join(letters[style] for style in line) for line in styles],
        [f"{letter} {style}" for style, letter in letters.items()],
    )
    return "\n\n".join("\n".join(part) for part in parts) + "\n"


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_looks_as_it_did(name, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    source, size, theme, keys = SCREENS[name]
    async with running(source and sample(source), size, theme=theme) as user:
        await user.press(*keys.split())
        await user.send()
        shown = snapshot(user.strips)
    path = FOLDER / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(shown, encoding="utf-8")
    assert shown == path.read_text(encoding="utf-8"), "If the change is meant, run this with UPDATE_SNAPSHOTS=1."


def test_every_snapshot_is_of_a_screen_that_is_checked():
    assert {path.stem for path in FOLDER.iterdir()} == SCREENS.keys()
