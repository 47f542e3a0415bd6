import pyte
from hypothesis import given
from hypothesis import strategies as st

from confmat_tui.toolkit.wire import TO_ASCII, shorten_styles

STYLES = [f"{look}38;5;{ink};48;5;{paper}" for look in ("", "1;", "1;7;") for ink in (16, 231) for paper in (24, 234)]
PIECES = st.sampled_from([*(f"\x1b[{style}mab\x1b[0m" for style in (*STYLES, "36", "1")), "plain", "\x1b[2;3H", "\n"])


def drawn(frame):
    screen = pyte.Screen(200, 50)
    pyte.Stream(screen).feed(frame + "after")
    return {y: dict(line) for y, line in screen.buffer.items()}


@given(st.lists(PIECES, max_size=40).map("".join))
def test_a_shortened_frame_draws_the_same(frame):
    assert drawn(shorten_styles(frame)) == drawn(frame)


def test_only_the_colour_that_changes_is_sent():
    frame = "\x1b[38;5;16;48;5;24ma\x1b[0m\x1b[38;5;16;48;5;234mb\x1b[0m"
    assert shorten_styles(frame) == "\x1b[38;5;16;48;5;24ma\x1b[48;5;234mb\x1b[0m"


def test_ascii_keeps_every_width():
    assert "╭─ café 猫 ▶".translate(TO_ASCII) == "+- cafe ?? >"
