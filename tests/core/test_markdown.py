import pytest

from ax_tui.core.json_text import object_in
from ax_tui.core.markdown import blocks_in, lines_in

TEXT = """## Build ##
Run it
twice.
1. First:
    ````SH
    # not a heading
    ```
    ````
#hashtag
~~~
left open"""


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_line_is_known_by_its_part_and_its_place(end):
    text = TEXT.replace("\n", end)
    lines = lines_in(text)
    assert [(each.kind, each.content, each.language) for each in lines if each.kind != "prose"] == [
        ("heading", "Build", ""),
        ("fence", "", ""),
        ("code", "# not a heading", "sh"),
        ("code", "```", "sh"),
        ("fence", "", ""),
        ("fence", "", ""),
        ("code", "left open", ""),
    ]
    assert [each.text for each in lines if each.continues] == ["twice."]
    assert all(text.startswith(each.text, each.offset) for each in lines)


def test_a_fenced_object_is_preferred_to_braces_in_prose_and_other_code():
    assert object_in('Use {x}:\n```sh\necho {y}\n```\n```json\n\n{"a": 1}\n```') == {"a": 1}


def test_no_break_spaces_do_not_hide_a_list_or_a_heading():
    blocks = blocks_in("##\xa0Tests\n-\xa0Use\xa0uv.\n-\xa0Be brief.\n")
    assert [each.text for each in blocks] == ["Tests", "Use uv.", "Be brief."]
