from hypothesis import given
from hypothesis import strategies as st

from ax_tui.core.multi_search import MultiSearch, folded, search_one_by_one

HINTS = ["ab", "aba", "b c", "É", "●"]
texts = st.text("abABc É●é\n\ud83d", max_size=40)


def lines_holding(hint, text):
    return [n for n, line in enumerate(text.split("\n")) if folded(hint) in folded(line)]


@given(texts)
def test_every_hint_is_found_on_every_line_even_where_hints_overlap(text):
    expected = {hint: lines for hint in HINTS if (lines := lines_holding(hint, text))}
    assert MultiSearch(HINTS).lines_in(text) == expected
    assert MultiSearch(HINTS).among(text) == set(expected)


def test_the_case_of_ascii_letters_is_ignored_on_both_sides():
    assert MultiSearch(["AKIA", "bearer "]).among("akia, Bearer x") == {"AKIA", "bearer "}


def test_the_search_without_the_library_gives_overlapping_matches_in_order_of_their_ends():
    found = search_one_by_one([b"aba", b"b"], b"ababa")
    assert found == [(1, 1, 2), (0, 0, 3), (1, 3, 4), (0, 2, 5)]
