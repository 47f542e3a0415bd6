"""Every example in the pages on input, columns and labels gives the matrix that its page says it does."""

import re
import shlex
from pathlib import Path

import pytest

from tests.core.reading.cases import PETS, cells, cells_of, open_file, write

DOCS = Path(__file__).parents[3] / "docs"
PAGE = "".join((DOCS / page).read_text("utf-8") for page in ("input.md", "columns.md", "labels.md"))
TAGS = "B-PER>B-PER O>O:2 B-LOC>B-LOC I-LOC>O"
EXAMPLES = re.findall(r"(?s)```console\n(.*?)```", PAGE)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split()[2])
def test_example(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *files, command = example.split("$ ")[1:]
    for shown in files:
        name, _, text = shown.removeprefix("cat ").partition("\n")
        write(tmp_path / name, text)
    _, path, *words = shlex.split(command)
    options = {name.removeprefix("--"): value for name, value in zip(words[::2], words[1::2], strict=True)}
    options["labels"] = tuple(filter(None, options.get("labels", "").split(",")))
    expected = TAGS if path.startswith("tags.") else PETS
    assert cells_of(open_file(path, **options)) == cells(expected)


def test_the_examples_were_found():
    assert len(EXAMPLES) > 10
