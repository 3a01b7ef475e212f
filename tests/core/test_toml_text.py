import tomllib

from hypothesis import given
from hypothesis import strategies as st

from ax_tui.core.toml_text import with_table, with_values, without_table

KEYS = ["servers", "ax"]
PIECES = [
    "# note",
    "",
    "[servers.db]\ncommand = 'db'  # why",
    "[tui]\nhelp = '''\n[servers.ax]\n'''",
    "[[skills.config]]\npath = 'a'",
    "[[skills.config]]\npath = 'b'",
    "  [ servers . 'web' ]",
]


@given(
    st.lists(st.sampled_from(PIECES), unique=True), st.sampled_from(["\n", "\r\n"]), st.booleans()
)
def test_a_table_that_is_added_and_removed_leaves_no_trace(pieces, end, is_ended):
    text = ("\n".join(pieces) + "\n" * is_ended).replace("\n", end)
    added = with_table(text, {"servers": {"ax": {"wait": 1, "env": {"A": "a"}}}})
    own = {"wait": 2, "args": ["x"], "env": {"A": "b", "B": "c"}}
    renewed = with_values(added, {"servers": {"ax": own}})
    assert tomllib.loads(renewed)["servers"]["ax"] == own
    assert without_table(added, KEYS) == without_table(renewed, KEYS) == text


def test_comments_in_a_table_outlive_its_renewal_and_removal():
    text = "[servers.ax] # one\r\nwait = 1 # two\r\n# three\r\n[tui]\r\n"
    renewed = with_values(text, {"servers": {"ax": {"wait": 2}}})
    assert renewed == text.replace("= 1", "= 2")
    assert without_table(renewed, KEYS) == "# one\r\n# two\r\n# three\r\n[tui]\r\n"


def test_setting_a_value_keeps_the_bom_the_comments_and_the_line_ends(world):
    world.json("config", "prime.budget", 900)
    file, own = world.data / "config.toml", b"\xef\xbb\xbf# Mine\r\n[prime]\r\nbudget = 9 # low\r\n"
    file.write_bytes(own)
    world.json("config", "gates.promote", "auto")
    assert file.read_bytes() == own + b'\r\n[gates]\r\npromote = "auto"\r\n'
