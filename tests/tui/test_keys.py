from pathlib import Path

import pytest

from confmat_tui.keys import SCOPES
from scripts.key_table import page


@pytest.mark.parametrize("scope", SCOPES)
def test_no_scope_gives_a_key_two_meanings(scope):
    names = [name for key in SCOPES[scope].keys for name in key.names]
    assert len(names) == len(set(names))


def test_the_manual_lists_the_current_keys():
    assert (Path(__file__).parents[2] / "docs" / "keys.md").read_text(encoding="utf-8") == page()
