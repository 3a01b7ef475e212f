"""The pieces that every list and preview is drawn with."""

import pytest
from rich.console import Console
from rich.text import Text

from ax_tui.ui.display.text import column, line, sparkline, told_apart


@pytest.mark.parametrize(
    ("written", "drawn"),
    [
        ("`a` or `b`", "a or b"),
        ("It said `` no `x` here `` twice", "It said no `x` here twice"),
        ("A lone ` stays", "A lone ` stays"),
    ],
)
def test_backticks_are_drawn_only_where_there_is_no_colour(written, drawn):
    def shown(**options):
        return line(written).wrapped(Console(**options), 80)[0].plain

    assert shown(color_system="standard") == drawn
    assert shown(color_system=None) == shown(color_system="standard", no_color=True) == written


@pytest.mark.parametrize(
    "titles",
    [
        [f"Implement the following plan for the shop: {job} page" for job in ("cart", "search")],
        [f"Read /srv/shop/docs/plans/2026/spring/week-two/{job}.md now" for job in ("cart", "tax")],
    ],
)
def test_titles_that_begin_alike_differ_where_they_are_cut(titles):
    first, second = (told_apart(Text(title), titles, 30) for title in titles)
    assert "cart" in first.plain
    assert (first.plain != second.plain, max(first.cell_len, second.cell_len) <= 30) == (True, True)


def test_a_title_that_is_like_no_other_keeps_its_start():
    title = "Round the cart total after tax"
    assert told_apart(Text(title), [title, "Round two"], 16).plain == "Round the cart …"


def test_columns_have_one_width_in_any_script():
    assert {column(text, 6).cell_len for text in ("", "shop", "カートの合計")} == {8}


def test_a_sparkline_tells_none_from_a_little():
    assert sparkline([0, 0.01, 5]).plain == "·▁█"
