import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from confmat.fitting import padded, shortened
from confmat.text import format_percent, format_value, visible


@given(st.floats(1e-300, 1, exclude_max=True))
def test_rounding_never_shows_a_false_zero_or_a_false_perfect(value):
    assert format_value(value).rstrip("0") not in ("0.", "1.")
    assert format_value(-value).rstrip("0") not in ("-0.", "0.", "-1.")
    assert format_percent(value * (1 - 1e-15)) not in ("0%", "100%")


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0, "0.000"), (1, "1.000"), (0.74868, "0.749"), (0.999575, "0.9996"), (0.0004, "0.0004"), (None, "undefined")],
)
def test_values_get_the_digits_that_they_need(value, shown):
    assert format_value(value) == shown


@given(st.text(), st.integers(0, 20))
def test_any_text_is_drawn_in_exactly_its_room_with_no_control_character(text, width):
    drawn = padded(visible(text), width)
    assert cell_len(drawn) == width
    assert not any(ord(character) < 32 or 127 <= ord(character) < 160 for character in drawn)


@pytest.mark.parametrize(
    ("labels", "width", "expected"),
    [
        (["cat", "dog"], 5, ["cat", "dog"]),
        (["entertainment", "finance", "general"], 3, ["ent", "fin", "gen"]),
        (["animal/cat/persian", "animal/cat/siamese", "vehicle/bike"], 8, ["…persian", "…siamese", "…bike"]),
        (["customer_order_status", "customer_order_refund"], 8, ["…status", "…refund"]),
        (["class_1000", "class_1001", "other"], 5, ["…1000", "…1001", "other"]),
    ],
)
def test_cut_labels_keep_what_tells_them_apart(labels, width, expected):
    assert shortened(labels, width) == expected
