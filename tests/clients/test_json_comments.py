import json

from hypothesis import given
from hypothesis import strategies as st

from ax_tui.clients.setup.json_comments import changed_to, without_comments

KEYS = st.sampled_from(["a", "b", "//", "/*"])
VALUES = st.recursive(
    st.sampled_from([1, 2, None, "http://x", 'a"/*']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@given(OBJECTS, OBJECTS, st.sampled_from([" // NOTE\n", " /* NOTE */", "\r\n// NOTE\r\n", "\n"]))
def test_any_change_gives_the_values_and_keeps_every_comment(old, new, gap):
    text = json.dumps(old, indent=1).replace("\n", gap)
    changed = changed_to(text, new, "  ")
    assert json.loads(without_comments(changed)) == new
    assert changed.count("NOTE") == text.count("NOTE")


def test_a_file_of_comments_alone_is_an_empty_object():
    changed = changed_to("// mine", {"a": 1}, "  ")
    assert changed.startswith("// mine\n")
    assert json.loads(without_comments(changed)) == {"a": 1}
